package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.Decisions;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * HiveMQ CE stops an extension only as it closes every connection itself, which would hide this.
 */
class AdmissionTest {
  private final Secret tokenKey = Secret.generate();
  private final SigningKey issuerKey = SigningKey.generate();
  private final Clock clock = Clock.systemUTC();

  private static final class FakeConnection implements Connection {
    PacketGuard guard;
    Refusal disconnectedBy;

    @Override
    public String clientId() {
      return "a";
    }

    @Override
    public boolean isMqtt5() {
      return true;
    }

    @Override
    public SSLSession tlsSession() {
      return null;
    }

    @Override
    public Message.Will will() {
      return null;
    }

    @Override
    public boolean guard(PacketGuard installed) {
      guard = installed;
      return true;
    }

    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void schedule(Runnable task, Duration delay) {}

    @Override
    public void pauseReading(boolean paused) {}

    @Override
    public void pauseDeliveries(boolean paused) {}

    @Override
    public void disconnect(Refusal refusal) {
      disconnectedBy = refusal;
    }
  }

  private VerifiedToken token() throws Exception {
    TokenClaims claims =
        new TokenClaims(
            "as",
            "broker",
            "a",
            "id",
            clock.instant(),
            clock.instant().plusSeconds(3600),
            new ConfirmationKey.Symmetric(tokenKey),
            new Policy(List.of(), List.of(), List.of()));
    return new TokenVerifier(
            "as", "broker", tokenKey, id -> Optional.of(issuerKey.verifyingKey()), clock)
        .verify(new TokenSigner(issuerKey).sign(claims, tokenKey));
  }

  @Test
  void admitsNoOneWithoutSigningKeysAndKeepsNoOneOnceStopped(@TempDir Path state) throws Exception {
    try (ServerSocket silentServer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ExtensionConfig config =
          new ExtensionConfig(
              HttpsUrl.parse("https://127.0.0.1:" + silentServer.getLocalPort()),
              "as",
              null,
              issuerKey.verifyingKey(),
              "broker",
              "secret",
              tokenKey,
              true,
              null);
      try (SigningKeys keys =
          SigningKeys.start(AuthorizationServer.of(config), state.resolve("jwks.json"))) {
        Admission admission =
            new Admission(config, keys, null, new Decisions(new MetricRegistry(), clock), clock);
        assertThatThrownBy(() -> admission.verify("a.b.c", "a"))
            .hasMessageContaining("signing keys");

        FakeConnection live = new FakeConnection();
        FakeConnection gone = new FakeConnection();
        admission.guard(live, token());
        admission.guard(gone, token());
        gone.guard.onClosed();
        admission.disconnectEveryone();
        assertThat(live.disconnectedBy.code()).isEqualTo(Refusal.Code.SERVER_SHUTTING_DOWN);
        assertThat(gone.disconnectedBy).as("a closed connection is forgotten").isNull();
        assertThatThrownBy(() -> admission.guard(new FakeConnection(), token()))
            .hasMessageContaining("stopping");
      }
    }
  }
}

package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.async.Async;
import com.hivemq.extension.sdk.api.async.TimeoutFallback;
import com.hivemq.extension.sdk.api.auth.EnhancedAuthenticator;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthConnectInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthInput;
import com.hivemq.extension.sdk.api.auth.parameter.EnhancedAuthOutput;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.packets.auth.DefaultAuthorizationBehaviour;
import com.hivemq.extension.sdk.api.packets.connect.ConnectPacket;
import com.hivemq.extension.sdk.api.packets.general.DisconnectedReasonCode;
import dev.propolis.extension.internal.Decisions;
import dev.propolis.extension.internal.broker.BrokerAdapter;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.ExportingSession;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection's CONNECT and AUTH exchange (RFC 9431 sections 2.2.4.2 and 4). The broker calls it
 * for one packet at a time.
 */
public final class AceAuthenticator implements EnhancedAuthenticator {
  private static final Logger LOG = LoggerFactory.getLogger(AceAuthenticator.class);
  private static final Duration RELAY_TIMEOUT = Duration.ofSeconds(20);

  private final Admission admission;
  private volatile @Nullable String hello;
  private volatile boolean resumesSession;
  private volatile @Nullable Challenge challenge;
  private volatile @Nullable ClientGuard guard;

  private record Challenge(VerifiedToken token, Bytes nonce) {}

  private interface Step {
    void run() throws RefusedException;
  }

  public AceAuthenticator(Admission admission) {
    this.admission = admission;
  }

  @Override
  public void onConnect(EnhancedAuthConnectInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    decide(
        clientId,
        output,
        () -> {
          ConnectPacket connect = input.getConnectPacket();
          AuthenticationData data = PacketCredentials.of(connect);
          Connection connection = BrokerAdapter.of(input.getConnectionInformation(), clientId);
          SSLSession tls = connection.tlsSession();
          if (tls == null) {
            throw RefusedException.notAuthorized("ACE needs a TLS listener");
          }

          VerifiedToken token = admission.verify(data.token(), clientId);
          hello = connect.getUserProperties().getFirst(SealedMqtt.HELLO_PROPERTY).orElse(null);
          resumesSession = !connect.getCleanStart();
          Optional<byte[]> proof = data.exporterProof();
          if (proof.isEmpty()) {
            sendChallenge(token, output);
            return;
          }
          if (!(tls instanceof ExportingSession session)) {
            throw RefusedException.notAuthorized(
                "this listener started before Propolis and has no TLS exporter; use the challenge");
          }
          requireProof(
              token
                  .claims()
                  .confirmation()
                  .verifies(session.export(Admission.EXPORTER), proof.get()));
          admit(input.getConnectionInformation(), connection, token, output);
        });
  }

  @Override
  public void onReAuth(EnhancedAuthInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    decide(
        clientId,
        output,
        () -> {
          AuthenticationData data =
              PacketCredentials.of(input.getAuthPacket().getAuthenticationData());
          if (data.exporterProof().isPresent()) {
            throw RefusedException.notAuthorized("re-authentication must use the challenge");
          }
          VerifiedToken token = admission.verify(data.token(), clientId);
          ClientGuard current = guard;
          if (current == null || !current.principal().equals(token.claims().subject())) {
            throw RefusedException.notAuthorized("the new token is for another principal");
          }
          sendChallenge(token, output);
        });
  }

  @Override
  public void onAuth(EnhancedAuthInput input, EnhancedAuthOutput output) {
    String clientId = input.getClientInformation().getClientId();
    decide(
        clientId,
        output,
        () -> {
          Challenge pending = challenge;
          challenge = null;
          if (pending == null) {
            throw RefusedException.notAuthorized("no challenge is pending");
          }
          VerifiedToken token = pending.token();
          requireProof(
              AuthenticationData.answersChallenge(
                  PacketCredentials.bytesOf(input.getAuthPacket().getAuthenticationData()),
                  pending.nonce().toByteArray(),
                  token.claims().confirmation()));
          admission.requireLive(token);
          ClientGuard current = guard;
          if (current == null) {
            admit(
                input.getConnectionInformation(),
                BrokerAdapter.of(input.getConnectionInformation(), clientId),
                token,
                output);
          } else {
            answerWhen(
                current.adopt(token).thenApply(adopted -> Optional.empty()), clientId, output);
          }
        });
  }

  private void sendChallenge(VerifiedToken token, EnhancedAuthOutput output) {
    byte[] nonce = Entropy.bytes(AuthenticationData.NONCE_SIZE);
    challenge = new Challenge(token, Bytes.copyOf(nonce));
    output.continueAuthentication(nonce);
  }

  private void admit(
      ConnectionInformation information,
      Connection connection,
      VerifiedToken token,
      EnhancedAuthOutput output)
      throws RefusedException {
    ClientGuard newGuard = admission.guard(connection, token);
    guard = newGuard;
    CompletableFuture<Optional<Refusal>> settled = newGuard.settle(hello, connection.will());
    hello = null;
    if (resumesSession) {
      settled = settled.thenCombine(newGuard.adopt(token), (refusal, adopted) -> refusal);
    }
    // The guard decides on every packet from here on.
    output.getDefaultPermissions().setDefaultBehaviour(DefaultAuthorizationBehaviour.ALLOW);
    StrangerCheck.markAdmitted(information);
    answerWhen(settled, connection.clientId(), output);
  }

  private void answerWhen(
      CompletableFuture<Optional<Refusal>> settled, String clientId, EnhancedAuthOutput output) {
    Async<EnhancedAuthOutput> async =
        output.async(
            RELAY_TIMEOUT,
            TimeoutFallback.FAILURE,
            DisconnectedReasonCode.SERVER_BUSY,
            "the TEE is not ready");
    var unused =
        settled
            .exceptionally(failure -> Optional.of(internalError(clientId, failure)))
            .thenAccept(
                refusal -> {
                  refusal.ifPresentOrElse(
                      cause -> refuse(clientId, output, cause), output::authenticateSuccessfully);
                  async.resume();
                });
  }

  private void decide(String clientId, EnhancedAuthOutput output, Step step) {
    try {
      step.run();
    } catch (RefusedException e) {
      refuse(clientId, output, e.refusal());
    } catch (Throwable e) {
      // An Error that reaches the broker stalls other clients' authentication.
      refuse(clientId, output, internalError(clientId, e));
    }
  }

  private static Refusal internalError(String clientId, Throwable failure) {
    LOG.error("Propolis failed while authenticating '{}'", Printable.of(clientId), failure);
    return new Refusal(Refusal.Code.SERVER_BUSY, "internal error");
  }

  private void refuse(String clientId, EnhancedAuthOutput output, Refusal refusal) {
    admission.decisions().record(Decisions.Kind.CONNECT_REFUSED, clientId, null, refusal.cause());
    if (refusal.code() == Refusal.Code.NOT_AUTHORIZED) {
      output.getOutboundUserProperties().addUserProperty("ace_as_hint", admission.serverHint());
    }
    output.failAuthentication(
        DisconnectedReasonCode.valueOf(refusal.code().name()), refusal.cause());
  }

  private static void requireProof(boolean verified) throws RefusedException {
    if (!verified) {
      throw RefusedException.notAuthorized(
          "the proof of possession does not match the token's key");
    }
  }
}

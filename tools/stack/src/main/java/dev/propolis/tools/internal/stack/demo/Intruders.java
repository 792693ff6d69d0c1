package dev.propolis.tools.internal.stack.demo;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.bootstrap.Bootstrap;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TokenKey;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Transport;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import javax.net.ssl.TrustManager;

/** Two clients that the broker must refuse. */
final class Intruders {
  private static final int NOT_AUTHORIZED = 0x87;

  private Intruders() {}

  /** A client with a valid token for other topics asks for the ward's. */
  static boolean visitorIsRefused(Path visitorConfig) {
    System.out.println("\nAn unauthorized subscriber asks for " + Ward.FILTER);
    try (PropolisClient visitor = PropolisClient.builder(visitorConfig).build()) {
      visitor.connect();
      return isRefused(visitor.async().subscribe(Ward.FILTER, Qos.AT_LEAST_ONCE, message -> {}));
    }
  }

  /** A client that has the nurse's real token, and a key of its own, connects. */
  static boolean thiefIsRefused(StackFolder folder, Path nurseConfig)
      throws IOException, CommandException {
    System.out.println("\nA thief presents the nurse's stolen token, without its key");

    Properties nurse = new Properties();
    nurse.load(new StringReader(Files.readString(nurseConfig)));
    String name = nurse.getProperty("client.id");
    TrustManager[] trust = PemTrust.trustManagers(folder.caFile());
    HttpsUrl server = Failures.checked("as.url", () -> HttpsUrl.parse(nurse.getProperty("as.url")));
    Credentials real =
        Bootstrap.withSecret(
                server, name, nurse.getProperty("client.secret"), ProofKey.HS256, trust)
            .fetch();
    AccessToken token = requireNonNull(real.access());
    AccessToken withOwnKey =
        new AccessToken(
            token.value(),
            new TokenKey.Symmetric(Secret.generate()),
            token.lifetime(),
            null,
            token.limits(),
            token.queries(),
            0);
    Credentials stolen =
        new Credentials(withOwnKey, real.grant(), real.time(), real.sealing(), null, real.peers());

    Transport transport =
        new Transport(
            InetSocketAddress.createUnresolved(
                nurse.getProperty("broker.host"),
                Integer.parseInt(nurse.getProperty("broker.port"))),
            trust,
            List.of(),
            ProofMethod.EXPORTER);
    Mqtt5AsyncClient thief =
        transport.newClient(
            options -> options.identifier(name).enhancedAuth(transport.mechanism(() -> stolen)));
    return isRefused(thief.connect().thenCompose(admitted -> thief.disconnect()));
  }

  private static boolean isRefused(CompletableFuture<?> attempt) {
    try {
      attempt.join();
      System.out.println("  FAILED: the broker let it through");
      return false;
    } catch (CompletionException e) {
      PropolisException cause = Failures.translate(e);
      boolean refused =
          cause.kind() == PropolisException.Kind.REFUSED
              && cause.reasonCode().orElse(0) == NOT_AUTHORIZED;
      System.out.println((refused ? "  ok, refused: " : "  FAILED: ") + cause.getMessage());
      return refused;
    }
  }
}

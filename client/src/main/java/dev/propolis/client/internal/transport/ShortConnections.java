package dev.propolis.client.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Short connections to the broker, each for one purpose. They block, and fail with our exception.
 */
public final class ShortConnections {
  private static final String AUTHZ_INFO = "authz-info";
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** The broker's hint, and the certificate under which it gave it. */
  public record Directions(ServerHint hint, X509Certificate brokerCertificate) {}

  private final Route route;
  private final Addresses addresses;

  public ShortConnections(Route route, Addresses addresses) {
    this.addresses = addresses;
    this.route = route;
  }

  /** Asks the broker where tokens come from (RFC 9431 section 2.4.1). That takes MQTT 5. */
  public Directions askForHint() {
    Transport transport =
        new Transport(
            new Route(
                route.network(),
                route.trust(),
                route.keys(),
                List.of(),
                ProofMethod.CHALLENGE,
                false,
                null),
            addresses);
    AtomicReference<Optional<String>> hint = new AtomicReference<>(Optional.empty());
    AceMechanism request =
        new AceMechanism(
            null,
            null,
            properties -> hint.set(MqttMessages.property(properties, ServerHint.PROPERTY)),
            () -> {},
            route.network().connAckMillis());
    Mqtt5AsyncClient client = transport.newClient(options -> options.identifier(nobody()));
    try {
      run(client, client.connectWith().enhancedAuth(request).send());
    } catch (PropolisException e) {
      if (e.kind() != PropolisException.Kind.REFUSED) {
        throw e;
      }
    }
    String text =
        requireNonNull(hint.get())
            .orElseThrow(() -> Failures.invalid("the broker gives no " + ServerHint.PROPERTY));
    return new Directions(
        Failures.checked("the broker's hint", () -> ServerHint.parse(text)),
        transport.brokerCertificate());
  }

  /**
   * Publishes the token to {@code authz-info}, if this route needs that (RFC 9431 section 2.2.2).
   */
  public void uploadIfNeeded(AccessToken token) {
    if (!Handshakes.needsUpload(route, token)) {
      return;
    }
    Mqtt5AsyncClient client =
        new Transport(route, addresses).newClient(options -> options.identifier(nobody()));
    Transport.secure(client, Handshakes.anonymous(route, token));
    Mqtt5Publish upload =
        Mqtt5Publish.builder()
            .topic(AUTHZ_INFO)
            .qos(MqttQos.AT_LEAST_ONCE)
            .payload(token.value().getBytes(UTF_8))
            .build();
    try {
      run(client, client.connect().thenCompose(admitted -> MqttMessages.send(client, upload)));
    } catch (PropolisException e) {
      throw Failures.during("cannot upload the token to " + AUTHZ_INFO, e);
    }
  }

  /** Has the broker drop a session, for which MQTT 3.1.1 has no other means than a clean one. */
  public void endSession(String clientId, Credentials credentials) {
    Transport transport = new Transport(route, addresses);
    Mqtt5AsyncClient client = transport.newClient(options -> options);
    run(
        client,
        client.connect(
            transport
                .authenticate(client, clientId, () -> credentials, hints -> {}, null)
                .build()));
  }

  private void run(Mqtt5AsyncClient client, CompletableFuture<?> exchange) {
    try {
      exchange
          .orTimeout(
              Math.max(TIMEOUT.toMillis(), route.network().connAckMillis()), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      throw Failures.translate(e);
    } finally {
      client.disconnect().exceptionally(notConnected -> null).join();
    }
  }

  /** Returns a Client Identifier that no principal's name can make. */
  private static String nobody() {
    return "_" + Base64Url.encode(Entropy.bytes(15));
  }
}

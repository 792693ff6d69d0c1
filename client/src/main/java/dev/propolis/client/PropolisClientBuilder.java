package dev.propolis.client;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.internal.Events;
import dev.propolis.client.internal.Failures;
import dev.propolis.client.internal.Session;
import dev.propolis.client.internal.TokenEndpoint;
import dev.propolis.client.internal.Transport;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.internal.pem.PemTrust;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Builds a client. The server, the credentials and the broker must be set. */
public final class PropolisClientBuilder {
  private static final int LARGEST_MQTT_PACKET = 268_435_460;
  private static final Duration DEFAULT_MAX_MESSAGE_AGE = Duration.ofDays(1);

  private @Nullable HttpsUrl serverUrl;
  private @Nullable String name;
  private @Nullable String secret;
  private @Nullable String audience;
  private @Nullable InetSocketAddress broker;
  private @Nullable Path caFile;
  private boolean acceptDevelopmentTee;
  private ProofMethod proofMethod = ProofMethod.EXPORTER;
  private ProofKey proofKey = ProofKey.HS256;
  private @Nullable String clientIdSuffix;
  private Duration sessionExpiry = Duration.ZERO;
  private @Nullable Consumer<ReceivedMessage> resumedHandler;
  private @Nullable Duration maxMessageAge;
  private @Nullable Message will;
  private boolean reconnect = true;
  private int maxPacketSize = LARGEST_MQTT_PACKET;
  private Consumer<ClientEvent> eventListener = Events::log;
  private final List<Exporter> exporters = new ArrayList<>();

  PropolisClientBuilder() {}

  /** Sets the authorization server's URL, which must be HTTPS. */
  public PropolisClientBuilder authorizationServer(String url) {
    serverUrl = Failures.checked("the authorization server's URL", () -> HttpsUrl.parse(url));
    return this;
  }

  /** Sets the name and secret that the authorization server knows this client by. */
  public PropolisClientBuilder credentials(String name, String secret) {
    this.name = Failures.checked("the client's name", () -> Names.check(name));
    this.secret = secret;
    return this;
  }

  /** Sets the broker's TLS listener. Its certificate must name {@code host}. */
  public PropolisClientBuilder broker(String host, int port) {
    if (host.isBlank() || port < 1 || port > 65_535) {
      throw Failures.invalid("the broker needs a host, and a port from 1 to 65535");
    }
    broker = InetSocketAddress.createUnresolved(host, port);
    return this;
  }

  /** Names the broker to the authorization server. It can be left out if that serves only one. */
  public PropolisClientBuilder audience(String audience) {
    this.audience = Failures.checked("the audience", () -> Names.check(audience));
    return this;
  }

  /** Trusts this PEM file's certificates, and not the JVM's, for the server and the broker. */
  public PropolisClientBuilder caFile(Path caFile) {
    this.caFile = caFile;
    return this;
  }

  /**
   * Allows sealed topics through the simulator, or through OP-TEE with development keys. The
   * broker's host can read what passes through those, so this is not for real data.
   */
  public PropolisClientBuilder acceptDevelopmentTee(boolean accept) {
    acceptDevelopmentTee = accept;
    return this;
  }

  /** Chooses what the proof of possession covers. The default is the TLS exporter. */
  public PropolisClientBuilder proofMethod(ProofMethod method) {
    proofMethod = method;
    return this;
  }

  /** Chooses the kind of key that the token is bound to. The default is HS256. */
  public PropolisClientBuilder proofKey(ProofKey key) {
    proofKey = key;
    return this;
  }

  /**
   * Makes the MQTT Client Identifier {@code NAME:suffix}. Without a suffix it is the name alone in
   * a persistent session, and has a random suffix otherwise.
   */
  public PropolisClientBuilder clientIdSuffix(String suffix) {
    clientIdSuffix = Failures.checked("the Client Identifier's suffix", () -> Names.check(suffix));
    return this;
  }

  /**
   * Has the broker keep subscriptions and queue messages for {@code expiry} after a disconnect.
   *
   * @param resumedHandler gets the messages that no current subscription's handler takes; those of
   *     a resumed session arrive before {@code subscribe} can be called
   */
  public PropolisClientBuilder persistentSession(
      Duration expiry, Consumer<ReceivedMessage> resumedHandler) {
    sessionExpiry = Failures.checkedInterval("the session expiry", expiry);
    this.resumedHandler = resumedHandler;
    return this;
  }

  /**
   * Drops and reports sealed messages that are older than this, retained ones and Wills excepted.
   * It bounds what a broker can replay to a client that has restarted. The default is a day, or the
   * session expiry if that is longer.
   */
  public PropolisClientBuilder maxMessageAge(Duration age) {
    maxMessageAge = Failures.checkedInterval("the maximum message age", age);
    return this;
  }

  /**
   * Limits the packets that this client takes. The broker drops a larger message without telling
   * it, so by default there is only MQTT's own limit.
   */
  public PropolisClientBuilder maxPacketSize(int bytes) {
    if (bytes < 1 || bytes > LARGEST_MQTT_PACKET) {
      throw Failures.invalid("the packet size must be from 1 to " + LARGEST_MQTT_PACKET + " bytes");
    }
    maxPacketSize = bytes;
    return this;
  }

  /** Sets the message that the broker publishes if the connection ends without a goodbye. */
  public PropolisClientBuilder will(Message will) {
    this.will = will;
    return this;
  }

  /** Chooses whether the client reconnects when its connection is lost. By default it does. */
  public PropolisClientBuilder automaticReconnect(boolean reconnect) {
    this.reconnect = reconnect;
    return this;
  }

  /** Sets who is told of gaps, forgeries and outages. By default {@link System.Logger} is. */
  public PropolisClientBuilder onEvent(Consumer<ClientEvent> listener) {
    eventListener = listener;
    return this;
  }

  /** Declares a TLS exporter, whose value {@link PropolisClient#export} then gives. */
  public PropolisClientBuilder export(Exporter exporter) {
    exporters.add(exporter);
    return this;
  }

  /** Returns a client that has not connected yet. */
  public PropolisClient build() {
    return new PropolisClient(buildAsync());
  }

  /** Returns an asynchronous client that has not connected yet. */
  public PropolisAsyncClient buildAsync() {
    if (serverUrl == null || name == null || secret == null || broker == null) {
      throw Failures.invalid("a client needs an authorization server, credentials and a broker");
    }
    TrustManager[] trust = Failures.checked("trust", () -> PemTrust.trustManagers(caFile));
    TokenEndpoint tokens =
        new TokenEndpoint(serverUrl, name, secret, audience, proofKey, acceptDevelopmentTee, trust);
    Duration defaultAge = Collections.max(List.of(DEFAULT_MAX_MESSAGE_AGE, sessionExpiry));
    Session.Settings settings =
        new Session.Settings(
            clientId(name),
            sessionExpiry,
            resumedHandler,
            requireNonNullElse(maxMessageAge, defaultAge),
            maxPacketSize,
            will,
            reconnect,
            eventListener);
    return new PropolisAsyncClient(
        new Session(settings, tokens::fetch, new Transport(broker, trust, exporters, proofMethod)));
  }

  private String clientId(String name) {
    if (clientIdSuffix != null) {
      return name + ":" + clientIdSuffix;
    }
    return sessionExpiry.isZero() ? name + ":" + Base64Url.encode(Entropy.bytes(9)) : name;
  }
}

package dev.propolis.client;

import dev.propolis.client.internal.bootstrap.PemIdentity;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.tls.Exporter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds a client. It needs a broker, and either an authorization server with credentials or, for
 * e2e topics without one, a {@link #certificate}. A properties file can give any of these.
 */
public final class PropolisClientBuilder {
  private static final int LONGEST_KEEP_ALIVE_SECONDS = 65_535;

  private final Profile profile;
  private final ClientSettings settings = new ClientSettings();

  PropolisClientBuilder(Profile profile) {
    this.profile = profile;
  }

  /** Sets the authorization server's URL, which must be HTTPS. */
  public PropolisClientBuilder authorizationServer(String url) {
    profile.authorizationServer(url);
    return this;
  }

  /** Sets the name and secret that the authorization server knows this client by. */
  public PropolisClientBuilder credentials(String name, String secret) {
    profile.credentials(name, secret);
    return this;
  }

  /** Sets the broker's TLS listener. Its certificate must name {@code host}. */
  public PropolisClientBuilder broker(String host, int port) {
    profile.broker(host, port);
    return this;
  }

  /** Starts the settings for further addresses, WebSocket, a proxy, a key manager and timeouts. */
  public TransportBuilder transport() {
    return new TransportBuilder(this, profile.network);
  }

  /** Names the broker to the authorization server. It can be left out if that serves only one. */
  public PropolisClientBuilder audience(String audience) {
    profile.audience(audience);
    return this;
  }

  /**
   * Asks for no more than this: {@code publish_FILTER subscribe_FILTER ...}, or RFC 9431's JSON
   * array, as it is or in base64url. By default a token has all that the policy allows.
   */
  public PropolisClientBuilder scope(String scope) {
    profile.scope(scope);
    return this;
  }

  /**
   * Asks for tokens that say nothing by themselves. The broker then needs the server to admit it.
   */
  public PropolisClientBuilder opaqueTokens(boolean opaque) {
    profile.opaqueTokens = opaque;
    return this;
  }

  /** Speaks MQTT 3.1.1, which has no sealed topics, message properties or re-authentication. */
  public PropolisClientBuilder mqtt311(boolean use) {
    profile.mqtt311 = use;
    return this;
  }

  /**
   * Holds certificates against the authorization server's time, for a device without a clock. Chain
   * and host name are checked as ever, but whoever has the key of an expired certificate for that
   * server can pass for it until the client has heard the real one.
   */
  public PropolisClientBuilder certificateTimeFromServer(boolean use) {
    profile.certificateTimeFromServer = use;
    return this;
  }

  /** Trusts this PEM file's certificates, and not the JVM's, for the server and the broker. */
  public PropolisClientBuilder caFile(Path caFile) {
    profile.caFile = caFile;
    return this;
  }

  /**
   * Allows sealed topics through the simulator, or through OP-TEE with development keys. The
   * broker's host can read what passes through those, so this is not for real data.
   */
  public PropolisClientBuilder acceptDevelopmentTee(boolean accept) {
    profile.acceptDevelopmentTee = accept;
    return this;
  }

  /** Chooses how possession is proved. The default is the TLS exporter. */
  public PropolisClientBuilder proofMethod(ProofMethod method) {
    profile.proofMethod = method;
    return this;
  }

  /**
   * Chooses the kind of key that the token is bound to. The default is HS256, except with a raw
   * public key.
   */
  public PropolisClientBuilder proofKey(ProofKey key) {
    profile.proofKey = key;
    return this;
  }

  /**
   * Makes the MQTT Client Identifier {@code NAME:suffix}. Without a suffix it is the name alone in
   * a persistent session, and has a random suffix otherwise.
   */
  public PropolisClientBuilder clientIdSuffix(String suffix) {
    settings.clientIdSuffix =
        Failures.checked("the Client Identifier's suffix", () -> Names.checkAscii(suffix));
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
    settings.sessionExpiry = Failures.checkedInterval("the session expiry", expiry);
    settings.resumedHandler = resumedHandler;
    return this;
  }

  /**
   * Has a {@link #persistentSession} discard what the broker has kept from an earlier client. It
   * needs MQTT 5.
   */
  public PropolisClientBuilder cleanStart(boolean clean) {
    settings.cleanStart = clean;
    return this;
  }

  /**
   * Drops and reports protected messages that are older than this, retained ones and Wills
   * excepted. It bounds how long a broker can hold one back. The default is a day, or the session
   * expiry if that is longer.
   */
  public PropolisClientBuilder maxMessageAge(Duration age) {
    settings.maxMessageAge = Failures.checkedInterval("the maximum message age", age);
    return this;
  }

  /**
   * Limits the packets that this client takes. The broker drops a larger message without telling
   * it, so by default there is only MQTT's own limit.
   */
  public PropolisClientBuilder maxPacketSize(int bytes) {
    if (bytes < 1 || bytes > MqttMessages.LARGEST_PACKET) {
      throw Failures.invalid(
          "the packet size must be from 1 to " + MqttMessages.LARGEST_PACKET + " bytes");
    }
    settings.maxPacketSize = bytes;
    return this;
  }

  /**
   * Sets MQTT's Keep Alive, in whole seconds. The broker ends a connection that is silent for half
   * as long again. The default is a minute, and zero switches it off.
   */
  public PropolisClientBuilder keepAlive(Duration keepAlive) {
    if (!keepAlive.isZero()
        && (keepAlive.toSeconds() < 1 || keepAlive.toSeconds() > LONGEST_KEEP_ALIVE_SECONDS)) {
      throw Failures.invalid(
          "the keep-alive must be from 0 to " + LONGEST_KEEP_ALIVE_SECONDS + " whole seconds");
    }
    settings.keepAlive = keepAlive;
    return this;
  }

  /** Sets the message that the broker publishes if the connection ends without a goodbye. */
  public PropolisClientBuilder will(Message will) {
    return will(() -> Will.of(will));
  }

  /**
   * Sets a Will that can have a delay, and can differ for each connection.
   *
   * @param will is asked before each attempt to connect, but not when the client reconnects only to
   *     take up a new token. It must not block or call the client. If it throws, {@code connect}
   *     fails or the client stops.
   */
  public PropolisClientBuilder will(Supplier<Will> will) {
    settings.will = will;
    return this;
  }

  /** Chooses whether the client reconnects when its connection is lost. By default it does. */
  public PropolisClientBuilder automaticReconnect(boolean reconnect) {
    settings.reconnect = reconnect;
    return this;
  }

  /**
   * Starts the settings for the delays between attempts to connect, and for the first connection.
   */
  public ReconnectBuilder reconnect() {
    return new ReconnectBuilder(this, profile);
  }

  /** Sets who is told of gaps, forgeries and outages. By default {@link System.Logger} is. */
  public PropolisClientBuilder onEvent(Consumer<ClientEvent> listener) {
    settings.eventListener = listener;
    return this;
  }

  /** Declares a TLS exporter, whose value {@link PropolisClient#export} then gives. */
  public PropolisClientBuilder export(Exporter exporter) {
    profile.exporters.add(exporter);
    return this;
  }

  /**
   * Does without an authorization server: peers on e2e topics know this client by its certificate,
   * and so does a broker that asks for one. The subject's Common Name is the client's name.
   *
   * @param chainFile PEM certificates, this client's own first
   * @param keyFile its unencrypted PKCS#8 key in PEM: Ed25519, ECDSA or RSA
   */
  public PropolisClientBuilder certificate(Path chainFile, Path keyFile) {
    profile.standalone.identity(PemIdentity.read(chainFile, keyFile));
    return this;
  }

  /**
   * With a {@link #certificate}: exchanges keys with the peers that a CA in this PEM file certifies
   * and the authorizer allows.
   */
  public PropolisClientBuilder trustPeers(Path caFile, PeerAuthorizer authorizer) {
    profile.standalone.trustPeers(caFile, authorizer);
    return this;
  }

  /** With a {@link #certificate}: makes these topics e2e. Topics that no call names are plain. */
  public PropolisClientBuilder protect(String filter) {
    profile.standalone.protect(filter, false);
    return this;
  }

  /**
   * As {@link #protect}, but messages are not signed. That is faster, and lets any subscriber forge
   * them for the others with the broker's help.
   */
  public PropolisClientBuilder protectUnsigned(String filter) {
    profile.standalone.protect(filter, true);
    return this;
  }

  /** With a {@link #certificate}: sets the broker's own User Name and Password. */
  public PropolisClientBuilder brokerLogin(String user, String password) {
    profile.standalone.logIn(user, password);
    return this;
  }

  /**
   * Starts the key exchange of e2e topics in the TLS ClientHello, which saves its round trips on a
   * broker with the extension. A ClientHello is not encrypted: the network then sees this client's
   * grant or certificate, and the filters. It needs MQTT 5.
   *
   * @param subscriptions those that the application is going to make; none for a publisher
   */
  public PropolisClientBuilder e2eInTlsHello(String... subscriptions) {
    settings.announced =
        Stream.of(subscriptions)
            .map(text -> Failures.checked("the filter", () -> TopicFilter.ofSubscription(text)))
            .collect(Collectors.toSet());
    return this;
  }

  /**
   * Keeps the keys of e2e topics in this file, so that what a {@link #persistentSession} has queued
   * can be read after a restart. With a properties file they are kept beside that by default. The
   * file holds secrets, and is for one Client Identifier. The marks against replay, on sealed
   * topics too, are kept beside it.
   */
  public PropolisClientBuilder e2eKeyFile(Path keyFile) {
    settings.keyFile = keyFile;
    return this;
  }

  /** Returns a client that has not connected yet. */
  public PropolisClient build() {
    return new PropolisClient(buildAsync());
  }

  /** Returns an asynchronous client that has not connected yet. */
  public PropolisAsyncClient buildAsync() {
    return new PropolisAsyncClient(settings.newSession(profile));
  }
}

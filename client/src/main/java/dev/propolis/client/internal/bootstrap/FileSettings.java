package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.protocol.internal.discovery.EnrolmentCode;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Reads a properties file's settings into a profile, and checks those that are used only later. */
public final class FileSettings {
  private static final int HTTPS_PORT = 443;

  private FileSettings() {}

  /** Reads a file that says who the client is, or how it registers. */
  public static Profile ofClient(PropertiesFile file) {
    Profile profile = ofAnyClient(file);
    if (!profile.standalone.isChosen()) {
      Accounts.check(file);
    }
    return profile;
  }

  public static Profile ofAnyClient(PropertiesFile file) {
    Profile profile = new Profile(file);
    if (!file.optional(Setting.FORMAT_VERSION).orElse("1").equals("1")) {
      throw file.invalid("format.version is not 1; the file is for a later release");
    }
    if (!file.optional(Setting.TRANSPORT).orElse("tls").equalsIgnoreCase("tls")) {
      throw file.invalid(
          "transport must be tls: without TLS nothing authenticates the broker or ties a proof to its connection (RFC 9431 section 2.2.1)");
    }
    if (StandaloneSettings.areIn(file)) {
      StandaloneSettings.apply(file, profile.standalone);
    }
    String host = file.required(Setting.BROKER_HOST);
    int port = file.number(Setting.BROKER_PORT).orElse(NetworkSettings.MQTT_TLS_PORT);
    Optional<HttpsUrl> server = serverUrl(file);
    try {
      profile.broker(host, port);
      server.map(HttpsUrl::toString).ifPresent(profile::authorizationServer);
      file.optional(Setting.AUDIENCE).ifPresent(profile::audience);
      file.optional(Setting.SCOPE).ifPresent(profile::scope);
    } catch (PropolisException e) {
      throw file.invalid(e.getMessage());
    }
    readNetwork(file, profile);
    profile.caFile = file.file(Setting.CA_FILE).orElse(null);
    profile.proofMethod =
        file.oneOf(Setting.PROOF_METHOD, List.of(ProofMethod.values())).orElse(profile.proofMethod);
    profile.proofKey = file.oneOf(Setting.PROOF_KEY, List.of(ProofKey.values())).orElse(null);
    profile.acceptDevelopmentTee =
        file.oneOf(Setting.ACCEPT_DEVELOPMENT_TEE, List.of(true, false)).orElse(false);
    profile.mqtt311 = file.chooses(Setting.MQTT_VERSION, "5", "3.1.1");
    profile.opaqueTokens = file.chooses(Setting.TOKEN_FORMAT, "jwt", "opaque");
    profile.certificateTimeFromServer = file.chooses(Setting.TLS_TIME, "device", "as");
    return profile;
  }

  private static void readNetwork(PropertiesFile file, Profile profile) {
    Optional<Duration> brokerTimeout = file.millis(Setting.BROKER_TIMEOUT);
    Optional<Duration> serverTimeout = file.millis(Setting.AS_TIMEOUT);
    Duration first =
        file.millis(Setting.RECONNECT_FIRST_DELAY).orElse(profile.reconnectDelays.first());
    Duration longest =
        file.millis(Setting.RECONNECT_LONGEST_DELAY).orElse(profile.reconnectDelays.longest());
    NetworkSettings network = profile.network;
    try {
      file.optional(Setting.BROKER_FALLBACKS)
          .map(list -> list.split("[,\\s]+", -1))
          .ifPresent(network::fallbackBrokers);
      file.optional(Setting.BROKER_WEBSOCKET_PATH).ifPresent(network::webSocket);
      file.optional(Setting.NETWORK_PROXY).ifPresent(network::proxy);
      brokerTimeout.ifPresent(network::brokerTimeout);
      serverTimeout.ifPresent(network::serverTimeout);
      profile.reconnectDelays = new Backoff.Delays(first, longest);
    } catch (PropolisException e) {
      throw file.invalid(e.getMessage());
    }
    profile.retryFirstConnect = file.chooses(Setting.RETRY_FIRST_CONNECT, "false", "true");
  }

  /** Returns the client's name, unless it has a certificate or is yet to register. */
  public static Optional<String> clientName(PropertiesFile file) {
    return file.optional(Setting.CLIENT_ID);
  }

  /** Returns the authorization server's URL, or nothing if it is to be discovered. */
  static Optional<HttpsUrl> serverUrl(PropertiesFile file) {
    Optional<Integer> port = file.number(Setting.AS_PORT);
    if (port.filter(number -> number < 1 || number > 65_535).isPresent()) {
      throw file.invalid("as.port must be from 1 to 65535");
    }
    if (file.has(Setting.AS_URL) && file.has(Setting.AS_HOST)) {
      throw file.invalid("as.url and as.host are both given");
    }
    Optional<String> text =
        file.optional(Setting.AS_HOST)
            .map(host -> host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
            .map(host -> "https://" + host + port.map(number -> ":" + number).orElse(""))
            .or(() -> file.optional(Setting.AS_URL))
            .or(() -> codeIn(file).map(code -> code.url().toString()));
    try {
      Optional<HttpsUrl> url =
          text.isEmpty() ? Optional.empty() : Optional.of(HttpsUrl.parse(text.get()));
      if (url.isPresent() && !isOnConfiguredPort(url.get(), file)) {
        throw file.invalid("as.url is not on as.port");
      }
      return url;
    } catch (FormatException e) {
      throw file.invalid("the authorization server's URL is not valid: " + e.getMessage());
    }
  }

  /** Returns the hash of the key that the server must prove, if the file or its code has one. */
  static Optional<KeyHash> serverKey(PropertiesFile file) {
    Optional<KeyHash> ofCode = codeIn(file).map(EnrolmentCode::key);
    if (!file.has(Setting.AS_KEY_HASH)) {
      return ofCode;
    }
    try {
      KeyHash saved = KeyHash.parse(file.required(Setting.AS_KEY_HASH));
      if (!ofCode.orElse(saved).equals(saved)) {
        throw file.invalid(
            "enrolment.code is from another server than the one of as.key-hash; to move there, remove as.key-hash and as.url");
      }
      return Optional.of(saved);
    } catch (FormatException e) {
      throw file.invalid("as.key-hash is not valid: " + e.getMessage());
    }
  }

  private static Optional<EnrolmentCode> codeIn(PropertiesFile file) {
    try {
      return EnrolmentCode.parse(file.optional(Setting.ENROLMENT_CODE).orElse(""));
    } catch (FormatException e) {
      throw file.invalid("enrolment.code is not valid: " + e.getMessage());
    }
  }

  static boolean isOnConfiguredPort(HttpsUrl url, PropertiesFile file) {
    int stated = url.endpoint("/").getPort();
    int port = stated == -1 ? HTTPS_PORT : stated;
    return file.number(Setting.AS_PORT).orElse(port) == port;
  }
}

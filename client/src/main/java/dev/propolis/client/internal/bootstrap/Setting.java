package dev.propolis.client.internal.bootstrap;

import java.util.Optional;
import java.util.stream.Stream;

/** The keys of a client's properties file. */
enum Setting {
  FORMAT_VERSION("format.version"),
  BROKER_HOST("broker.host"),
  BROKER_PORT("broker.port"),
  BROKER_FALLBACKS("broker.fallbacks"),
  BROKER_WEBSOCKET_PATH("broker.websocket-path"),
  BROKER_TIMEOUT("broker.timeout-ms"),
  BROKER_USER("broker.user"),
  BROKER_PASSWORD("broker.password"),
  TRANSPORT("transport"),
  NETWORK_PROXY("network.proxy"),
  RECONNECT_FIRST_DELAY("reconnect.first-delay-ms"),
  RECONNECT_LONGEST_DELAY("reconnect.longest-delay-ms"),
  RETRY_FIRST_CONNECT("reconnect.retry-first-connect"),
  MQTT_VERSION("mqtt.version"),
  AS_URL("as.url"),
  AS_HOST("as.host"),
  AS_PORT("as.port"),
  AS_TIMEOUT("as.timeout-ms"),
  AS_KEY_HASH("as.key-hash"),
  CA_FILE("ca.file"),
  CA_CERTIFICATES("ca.certificates"),
  CA_PASSWORD("ca.password"),
  AS_CA_FILE("as.ca.file"),
  AS_CA_CERTIFICATES("as.ca.certificates"),
  AS_CA_PASSWORD("as.ca.password"),
  KEY_FILE("key.file"),
  KEY_PASSWORD("key.password"),
  TLS_TIME("tls.time"),
  CLIENT_NAME("client.name"),
  CLIENT_URI("client.uri"),
  CLIENT_AUTH("client.auth"),
  ENROLMENT_CODE("enrolment.code"),
  CLIENT_ID("client.id"),
  CLIENT_SECRET("client.secret"),
  CLIENT_SECRET_LIFETIME("client.secret-lifetime"),
  CLIENT_KEY("client.key"),
  AUDIENCE("audience"),
  SCOPE("scope"),
  TOKEN_FORMAT("token.format"),
  PROOF_METHOD("proof.method"),
  PROOF_KEY("proof.key"),
  ACCEPT_DEVELOPMENT_TEE("tee.accept-development"),
  E2E_CERTIFICATE("e2e.certificate"),
  E2E_KEY("e2e.key"),
  E2E_CA_FILE("e2e.ca.file"),
  E2E_TOPICS("e2e.topics"),
  E2E_UNSIGNED_TOPICS("e2e.unsigned-topics"),
  E2E_PUBLISHERS("e2e.publishers"),
  E2E_SUBSCRIBERS("e2e.subscribers");

  private final String key;

  Setting(String key) {
    this.key = key;
  }

  static Optional<Setting> ofKey(String key) {
    return Stream.of(values()).filter(setting -> setting.key.equals(key)).findFirst();
  }

  @Override
  public String toString() {
    return key;
  }
}

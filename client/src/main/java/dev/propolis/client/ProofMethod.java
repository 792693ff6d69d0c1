package dev.propolis.client;

/** How the client proves that it holds its token's key (RFC 9431 sections 2.2.3 and 2.2.4.2). */
public enum ProofMethod {
  /** A value exported from the TLS connection. It is of no use on any other connection. */
  EXPORTER,
  /** A nonce from the broker, at the cost of a round trip. It needs MQTT 5. */
  CHALLENGE,
  /** The TLS handshake, with the token's symmetric key as the pre-shared key. */
  PSK,
  /** The TLS handshake, with the client's Ed25519 key. The token is uploaded beforehand. */
  RAW_PUBLIC_KEY
}

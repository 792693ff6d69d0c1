package dev.propolis.client;

/** What a proof of possession covers (RFC 9431 section 2.2.4.2). */
public enum ProofMethod {
  /** A value exported from the TLS connection. It is of no use on any other connection. */
  EXPORTER,
  /** A nonce from the broker, at the cost of a round trip. */
  CHALLENGE
}

package dev.propolis.client;

/** The kind of key that a token is bound to. */
public enum ProofKey {
  /** A key that the authorization server makes for each token, and shares with the broker. */
  HS256,
  /** A key pair that the client makes when it is built, and whose private half never leaves it. */
  ED25519
}

package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.wire.Bytes;

/** A relay's X25519 public key, and what kind of TEE holds the private half. */
public record EnrolledRelay(TeeKind kind, Bytes publicKey) {
  public static final int KEY_SIZE = 32;

  public EnrolledRelay {
    if (publicKey.length() != KEY_SIZE) {
      throw new IllegalArgumentException("a relay's public key must have " + KEY_SIZE + " bytes");
    }
  }
}

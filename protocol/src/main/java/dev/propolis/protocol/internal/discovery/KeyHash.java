package dev.propolis.protocol.internal.discovery;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;

/** The SHA-256 of the authorization server's identity key. */
public record KeyHash(Bytes digest) {
  public static KeyHash of(VerifyingKey key) {
    return new KeyHash(Bytes.copyOf(Sha256.of(key.toByteArray())));
  }

  public static KeyHash parse(String text) throws FormatException {
    byte[] digest = Base64Url.decode(text, "key hash");
    if (digest.length != Sha256.SIZE) {
      throw new FormatException("a key hash must have " + Sha256.SIZE + " bytes");
    }
    return new KeyHash(Bytes.copyOf(digest));
  }

  @Override
  public String toString() {
    return digest.toString();
  }
}

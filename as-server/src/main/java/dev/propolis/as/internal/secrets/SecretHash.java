package dev.propolis.as.internal.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Sha256;
import java.security.MessageDigest;
import java.util.Optional;

/**
 * The SHA-256 of a secret. Secrets are random and too long to guess, so a slow hash would add
 * nothing but a way for strangers to burn the processor.
 */
public final class SecretHash {
  /** The number that the database keeps beside each hash. */
  public static final int FORMAT = 1;

  private static final SecretHash OF_NO_KNOWN_SECRET = IssuedSecret.generate().hash();

  private final byte[] digest;

  private SecretHash(byte[] digest) {
    this.digest = digest;
  }

  public static SecretHash of(String secret) {
    return new SecretHash(Sha256.of(secret.getBytes(UTF_8)));
  }

  public static SecretHash fromStored(int format, byte[] digest) {
    if (format != FORMAT) {
      throw new IllegalStateException("a stored secret has the unknown format " + format);
    }
    return new SecretHash(digest.clone());
  }

  /** Does the same work whether or not there is a hash, so that timing shows no names. */
  public static boolean matches(Optional<SecretHash> stored, String secret) {
    return stored.orElse(OF_NO_KNOWN_SECRET).matches(secret);
  }

  public boolean matches(String secret) {
    return matches(of(secret));
  }

  /** Compares in constant time. */
  public boolean matches(SecretHash other) {
    return MessageDigest.isEqual(digest, other.digest);
  }

  public byte[] toByteArray() {
    return digest.clone();
  }

  @Override
  public String toString() {
    return "SecretHash[redacted]";
  }
}

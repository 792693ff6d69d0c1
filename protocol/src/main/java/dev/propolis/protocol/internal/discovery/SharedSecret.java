package dev.propolis.protocol.internal.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.FormatException;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * The hash that the server stores of a code or a client's secret. A device that has no {@link
 * KeyHash} yet takes the key of the server that shows it knows this.
 */
public final class SharedSecret {
  public static final int ID_SIZE = 8;

  private final Secret hash;

  private SharedSecret(byte[] digest) {
    try {
      hash = Secret.of(digest);
    } catch (FormatException e) {
      throw new IllegalArgumentException("a hash is too short", e);
    }
  }

  public static SharedSecret of(String secret) {
    return new SharedSecret(Sha256.of(secret.getBytes(UTF_8)));
  }

  public static SharedSecret ofHash(byte[] digest) {
    return new SharedSecret(digest);
  }

  /** Returns the hash's start, by which the server finds it. That leaves 192 bits unknown. */
  public byte[] id() {
    return Arrays.copyOf(hash.reveal(), ID_SIZE);
  }

  public boolean hasId(byte[] id) {
    return MessageDigest.isEqual(id(), id);
  }

  public byte[] tag(byte[] proof) {
    return hash.hmacSha256(proof);
  }

  public boolean vouchesFor(byte[] proof, byte[] tag) {
    return MessageDigest.isEqual(tag(proof), tag);
  }
}

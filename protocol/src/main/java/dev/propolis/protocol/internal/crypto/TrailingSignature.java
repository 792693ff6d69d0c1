package dev.propolis.protocol.internal.crypto;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;

/** The signature that ends an object, with the bytes that it covers. */
public final class TrailingSignature {
  private static final int HEADER_SIZE = 4;

  private final byte[] covered;
  private final byte[] signature;

  private TrailingSignature(byte[] covered, byte[] signature) {
    this.covered = covered;
    this.signature = signature;
  }

  /** Reads the signature, which must be all that is left. */
  public static TrailingSignature read(WireReader reader) throws FormatException {
    TrailingSignature result =
        new TrailingSignature(reader.consumed(), reader.bytes(VerifyingKey.SIGNATURE_SIZE));
    reader.end();
    return result;
  }

  /** Returns what Ed25519 is given. It is short because OP-TEE panics a TA on long messages. */
  public static byte[] signedForm(byte[] covered) {
    return new WireWriter()
        .bytes(Arrays.copyOf(covered, HEADER_SIZE))
        .bytes(Sha256.of(covered))
        .toByteArray();
  }

  /** Checks the signature. {@code failure} is the message if {@code key} did not make it. */
  public void verify(VerifyingKey key, String failure) throws NotAuthenticException {
    verify(key, signedForm(covered), signature, failure);
  }

  /** As {@link #verify(VerifyingKey, String)}, for the {@code content} that was read before it. */
  public <T> Verified<T> verify(T content, VerifyingKey key, String failure)
      throws NotAuthenticException {
    verify(key, failure);
    return new Verified<>(content);
  }

  /** Checks a signature that stands apart, and returns the SHA-256 of what it covers. */
  public static Bytes verifyAndHash(
      VerifyingKey key, byte[] covered, byte[] signature, String failure)
      throws NotAuthenticException {
    byte[] form = signedForm(covered);
    verify(key, form, signature, failure);
    return Bytes.copyOf(Arrays.copyOfRange(form, HEADER_SIZE, form.length));
  }

  private static void verify(VerifyingKey key, byte[] form, byte[] signature, String failure)
      throws NotAuthenticException {
    if (!key.verifies(form, signature)) {
      throw new NotAuthenticException(failure);
    }
  }
}

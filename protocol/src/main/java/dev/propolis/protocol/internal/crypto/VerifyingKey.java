package dev.propolis.protocol.internal.crypto;

import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import java.math.BigInteger;
import java.util.Arrays;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;

/** An Ed25519 public key. */
public final class VerifyingKey {
  public static final int SIZE = Ed25519.PUBLIC_KEY_SIZE;
  public static final int SIGNATURE_SIZE = Ed25519.SIGNATURE_SIZE;

  private final Ed25519PublicKeyParameters key;

  VerifyingKey(Ed25519PublicKeyParameters key) {
    this.key = key;
  }

  /** Decodes a key. Points off the curve, and those of small order, are refused. */
  public static VerifyingKey of(byte[] encoded) throws FormatException {
    try {
      return new VerifyingKey(new Ed25519PublicKeyParameters(encoded));
    } catch (IllegalArgumentException e) {
      throw new FormatException("not a valid Ed25519 public key");
    }
  }

  public static VerifyingKey read(WireReader reader) throws FormatException {
    return of(reader.bytes(SIZE));
  }

  public byte[] toByteArray() {
    return key.getEncoded();
  }

  /**
   * Returns the X25519 key of the same scalar (RFC 7748 section 4.1), for sealing to this key's
   * holder.
   */
  public Bytes agreementKey() {
    BigInteger prime = BigInteger.TWO.pow(255).subtract(BigInteger.valueOf(19));
    BigInteger y =
        new BigInteger(1, org.bouncycastle.util.Arrays.reverse(toByteArray())).clearBit(255);
    BigInteger u =
        BigInteger.ONE.add(y).multiply(BigInteger.ONE.subtract(y).modInverse(prime)).mod(prime);
    return Bytes.copyOf(
        org.bouncycastle.util.Arrays.reverse(BigIntegers.asUnsignedByteArray(SIZE, u)));
  }

  public boolean verifies(byte[] message, byte[] signature) {
    return signature.length == SIGNATURE_SIZE
        && key.verify(Ed25519.Algorithm.Ed25519, null, message, 0, message.length, signature, 0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VerifyingKey that && Arrays.equals(toByteArray(), that.toByteArray());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(toByteArray());
  }

  /** Returns the key in base64url. */
  @Override
  public String toString() {
    return Base64Url.encode(toByteArray());
  }
}

package dev.propolis.protocol.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.propolis.protocol.internal.wire.FormatException;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;

/** Symmetric key material of at least 256 bits. It never prints itself. */
public final class Secret {
  public static final int SIZE = 32;

  private final byte[] value;

  private Secret(byte[] value) {
    this.value = value;
  }

  public static Secret generate() {
    return new Secret(Entropy.bytes(SIZE));
  }

  public static Secret of(byte[] value) throws FormatException {
    // RFC 7518 section 3.2: an HS256 key is no shorter than the hash.
    if (value.length < SIZE) {
      throw new FormatException("a symmetric key must have at least " + SIZE + " bytes");
    }
    return new Secret(value.clone());
  }

  /** Returns a copy of the key itself, for a caller that stores or wraps it. */
  public byte[] reveal() {
    return value.clone();
  }

  public byte[] hmacSha256(byte[] message) {
    HMac mac = new HMac(new SHA256Digest());
    mac.init(new KeyParameter(value));
    mac.update(message, 0, message.length);
    byte[] tag = new byte[mac.getMacSize()];
    mac.doFinal(tag, 0);
    return tag;
  }

  public byte[] hkdfSha256(byte[] salt, String info, int length) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    hkdf.init(new HKDFParameters(value, salt, info.getBytes(US_ASCII)));
    byte[] key = new byte[length];
    hkdf.generateBytes(key, 0, length);
    return key;
  }

  /** Returns another secret, from which this one cannot be worked out. */
  public Secret derive(byte[] salt, String info) {
    return new Secret(hkdfSha256(salt, info, SIZE));
  }

  @Override
  public String toString() {
    return "Secret[redacted]";
  }
}

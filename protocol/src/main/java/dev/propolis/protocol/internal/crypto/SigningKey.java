package dev.propolis.protocol.internal.crypto;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** An Ed25519 private key. */
public final class SigningKey {
  private final Ed25519PrivateKeyParameters key;
  private final VerifyingKey verifyingKey;

  private SigningKey(byte[] seed) {
    key = new Ed25519PrivateKeyParameters(seed);
    verifyingKey = new VerifyingKey(key.generatePublicKey());
  }

  public static SigningKey generate() {
    return new SigningKey(Entropy.bytes(Ed25519.SECRET_KEY_SIZE));
  }

  public static SigningKey fromSeed(byte[] seed) throws FormatException {
    if (seed.length != Ed25519.SECRET_KEY_SIZE) {
      throw new FormatException("an Ed25519 private key must have 32 bytes");
    }
    return new SigningKey(seed);
  }

  /** Returns the private key itself, for a caller that stores it. */
  public byte[] revealSeed() {
    return key.getEncoded();
  }

  public VerifyingKey verifyingKey() {
    return verifyingKey;
  }

  public byte[] sign(byte[] message) {
    byte[] signature = new byte[VerifyingKey.SIGNATURE_SIZE];
    key.sign(Ed25519.Algorithm.Ed25519, null, message, 0, message.length, signature, 0);
    return signature;
  }

  /** Ends an object with a signature over all that {@code object} holds, and returns its bytes. */
  public byte[] finish(WireWriter object) {
    return object.bytes(sign(TrailingSignature.signedForm(object.toByteArray()))).toByteArray();
  }

  @Override
  public String toString() {
    return "SigningKey[" + verifyingKey + "]";
  }
}

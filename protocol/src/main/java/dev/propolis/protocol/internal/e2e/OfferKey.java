package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Hpke;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;

/**
 * The ephemeral X25519 key of one offer. HPKE (RFC 9180) to it gives the paper's one-time delivery
 * key: Diffie-Hellman with a fresh key of the publisher's, then HKDF.
 */
public final class OfferKey {
  public static final int SIZE = 32;
  static final int TAG_SIZE = 16;

  private static final String INFO = "propolis delivery v1";

  private final X25519PrivateKeyParameters key;
  private final AsymmetricCipherKeyPair pair;

  private OfferKey(byte[] privateKey) {
    key = new X25519PrivateKeyParameters(privateKey);
    pair = new AsymmetricCipherKeyPair(key.generatePublicKey(), key);
  }

  public static OfferKey generate() {
    return new OfferKey(Entropy.bytes(SIZE));
  }

  /** Reads what {@link #reveal} gave. */
  public static OfferKey read(WireReader reader) throws FormatException {
    return new OfferKey(reader.bytes(SIZE));
  }

  /** Returns the private key itself, for a caller that stores it. */
  public byte[] reveal() {
    return key.getEncoded();
  }

  byte[] publicKey() {
    return key.generatePublicKey().getEncoded();
  }

  /**
   * Appends the encapsulated key and the ciphertext, which is bound to all that is written so far.
   */
  static WireWriter seal(Bytes publicKey, WireWriter object, byte[] plaintext)
      throws FormatException {
    return Hpke.seal(publicKey, INFO, object, plaintext, "the offer's key");
  }

  byte[] open(byte[] encapsulated, byte[] associatedData, byte[] ciphertext)
      throws NotAuthenticException {
    return Hpke.open(pair, INFO, associatedData, encapsulated, ciphertext)
        .orElseThrow(
            () ->
                new NotAuthenticException(
                    "the key delivery was not sealed by its signer to this offer"));
  }

  @Override
  public String toString() {
    return "OfferKey[redacted]";
  }
}

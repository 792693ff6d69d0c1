package dev.propolis.protocol.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Optional;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;

/** HPKE (RFC 9180) in base mode, with X25519, HKDF-SHA256 and AES-128-GCM. */
public final class Hpke {
  private Hpke() {}

  /**
   * Appends the encapsulated key and the ciphertext. What {@code object} had is associated data.
   */
  public static WireWriter seal(
      Bytes publicKey, String info, WireWriter object, byte[] plaintext, String keyName)
      throws FormatException {
    HPKE hpke = suite();
    try {
      HPKEContextWithEncapsulation context =
          hpke.setupBaseS(
              hpke.deserializePublicKey(publicKey.toByteArray()), info.getBytes(US_ASCII));
      byte[] ciphertext = context.seal(object.toByteArray(), plaintext);
      return object.bytes(context.getEncapsulation()).bytes(ciphertext);
    } catch (InvalidCipherTextException | IllegalStateException | IllegalArgumentException e) {
      throw new FormatException(keyName + " is not a usable X25519 key");
    }
  }

  /** Returns the plaintext, if it was sealed to this key with this associated data. */
  public static Optional<byte[]> open(
      AsymmetricCipherKeyPair key,
      String info,
      byte[] associatedData,
      byte[] encapsulated,
      byte[] ciphertext) {
    try {
      return Optional.of(
          suite()
              .setupBaseR(encapsulated, key, info.getBytes(US_ASCII))
              .open(associatedData, ciphertext));
    } catch (InvalidCipherTextException | IllegalStateException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public static AsymmetricCipherKeyPair keyPair(byte[] privateKey) {
    return suite().deserializePrivateKey(privateKey, null);
  }

  private static HPKE suite() {
    return new HPKE(
        HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128);
  }
}

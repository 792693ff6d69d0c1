package dev.propolis.as.internal.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM under one key: a random nonce, then the ciphertext with its tag. */
public final class KeyCipher {
  private static final int NONCE_SIZE = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec key;

  public KeyCipher(Secret masterKey) {
    key = new SecretKeySpec(masterKey.reveal(), "AES");
  }

  public byte[] encrypt(String place, byte[] plain) {
    byte[] nonce = Entropy.bytes(NONCE_SIZE);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce, place).doFinal(plain);
      return ByteBuffer.allocate(NONCE_SIZE + sealed.length).put(nonce).put(sealed).array();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM is not available", e);
    }
  }

  /** Returns nothing for another key, another place, or bytes that have been changed. */
  public Optional<byte[]> decrypt(String place, byte[] stored) {
    if (stored.length < NONCE_SIZE + TAG_BITS / Byte.SIZE) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          cipher(Cipher.DECRYPT_MODE, Arrays.copyOf(stored, NONCE_SIZE), place)
              .doFinal(stored, NONCE_SIZE, stored.length - NONCE_SIZE));
    } catch (GeneralSecurityException e) {
      return Optional.empty();
    }
  }

  private Cipher cipher(int mode, byte[] nonce, String place) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
    cipher.updateAAD(("propolis stored key " + KeyVault.FORMAT + " " + place).getBytes(UTF_8));
    return cipher;
  }
}

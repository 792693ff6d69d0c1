package dev.propolis.tls.internal;

import java.io.IOException;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.tls.AlertDescription;
import org.bouncycastle.tls.TlsFatalAlert;
import org.bouncycastle.tls.crypto.TlsCipher;
import org.bouncycastle.tls.crypto.TlsCryptoParameters;
import org.bouncycastle.tls.crypto.impl.TlsAEADCipher;
import org.bouncycastle.tls.crypto.impl.TlsAEADCipherImpl;
import org.jspecify.annotations.Nullable;

/** One direction of record protection, by the JDK's ciphers. BouncyCastle supplies the nonces. */
final class JcaAead implements TlsAEADCipherImpl {
  private static final int TAG_BYTES = 16;

  private final boolean gcm;
  private final int mode;
  private final Cipher cipher;
  private @Nullable SecretKeySpec key;

  private JcaAead(boolean gcm, int mode) throws IOException {
    this.gcm = gcm;
    this.mode = mode;
    try {
      cipher = Cipher.getInstance(gcm ? "AES/GCM/NoPadding" : "ChaCha20-Poly1305");
    } catch (GeneralSecurityException e) {
      throw new TlsFatalAlert(AlertDescription.internal_error, e);
    }
  }

  static TlsCipher aesGcm(TlsCryptoParameters parameters, int keyBytes) throws IOException {
    return bothDirections(parameters, TlsAEADCipher.AEAD_GCM, keyBytes);
  }

  static TlsCipher chaCha20Poly1305(TlsCryptoParameters parameters) throws IOException {
    return bothDirections(parameters, TlsAEADCipher.AEAD_CHACHA20_POLY1305, 32);
  }

  private static TlsCipher bothDirections(TlsCryptoParameters parameters, int type, int keyBytes)
      throws IOException {
    boolean gcm = type == TlsAEADCipher.AEAD_GCM;
    return new TlsAEADCipher(
        parameters,
        new JcaAead(gcm, Cipher.ENCRYPT_MODE),
        new JcaAead(gcm, Cipher.DECRYPT_MODE),
        keyBytes,
        TAG_BYTES,
        type,
        null);
  }

  @Override
  public void setKey(byte[] bytes, int offset, int length) {
    key = new SecretKeySpec(bytes, offset, length, gcm ? "AES" : "ChaCha20");
  }

  @Override
  public void init(byte[] nonce, int tagBytes) throws IOException {
    try {
      cipher.init(
          mode,
          key,
          gcm ? new GCMParameterSpec(tagBytes * Byte.SIZE, nonce) : new IvParameterSpec(nonce));
    } catch (GeneralSecurityException e) {
      throw new TlsFatalAlert(AlertDescription.internal_error, e);
    }
  }

  @Override
  public int getOutputSize(int inputLength) {
    return mode == Cipher.ENCRYPT_MODE ? inputLength + TAG_BYTES : inputLength - TAG_BYTES;
  }

  @Override
  public int doFinal(
      byte[] additionalData, byte[] input, int offset, int length, byte[] output, int outputOffset)
      throws IOException {
    try {
      cipher.updateAAD(additionalData);
      return cipher.doFinal(input, offset, length, output, outputOffset);
    } catch (AEADBadTagException e) {
      throw new TlsFatalAlert(AlertDescription.bad_record_mac, e);
    } catch (GeneralSecurityException e) {
      throw new TlsFatalAlert(AlertDescription.internal_error, e);
    }
  }
}

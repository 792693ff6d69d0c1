package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The AES-128-GCM key for one secret, leg and salt. Not thread-safe. */
final class TrafficKey {
  static final int TAG_SIZE = 16;

  static final int KEY_SIZE = 16;
  static final int NONCE_SIZE = 12;

  private final Leg leg;
  private final Bytes salt;
  private final SecretKeySpec key;
  private final Cipher cipher;

  TrafficKey(Secret secret, Leg leg, Bytes salt) {
    this.leg = leg;
    this.salt = salt;
    key = new SecretKeySpec(secret.hkdfSha256(salt.toByteArray(), leg.keyInfo, KEY_SIZE), "AES");
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM has no AES-GCM", e);
    }
  }

  Bytes salt() {
    return salt;
  }

  boolean fits(Envelope envelope) {
    return leg == envelope.leg() && salt.equals(envelope.salt());
  }

  /** Returns the whole envelope. The caller never repeats a counter. */
  byte[] encrypt(long counter, byte[] header, String topic, byte[] content) {
    byte[] envelope = Arrays.copyOf(header, header.length + content.length + TAG_SIZE);
    try {
      start(Cipher.ENCRYPT_MODE, counter, envelope, header.length, topic);
      cipher.doFinal(content, 0, content.length, envelope, header.length);
      return envelope;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  byte[] decrypt(long counter, byte[] envelope, int headerSize, int size, String topic)
      throws NotAuthenticException {
    try {
      start(Cipher.DECRYPT_MODE, counter, envelope, headerSize, topic);
      return cipher.doFinal(envelope, headerSize, size - headerSize);
    } catch (AEADBadTagException e) {
      throw new NotAuthenticException("the envelope was altered, or is for another topic or key");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  private void start(int mode, long counter, byte[] envelope, int headerSize, String topic)
      throws GeneralSecurityException {
    byte[] nonce = ByteBuffer.allocate(NONCE_SIZE).putInt(0).putLong(counter).array();
    cipher.init(mode, key, new GCMParameterSpec(8 * TAG_SIZE, nonce));
    cipher.updateAAD(envelope, 0, headerSize);
    cipher.updateAAD(new WireWriter().text16(topic).toByteArray());
  }
}

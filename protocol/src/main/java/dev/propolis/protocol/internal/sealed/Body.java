package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Large content, which follows its envelope under a key of its own, so that the relay need not
 * touch it. The envelope hides a <i>ticket</i>: that key, the body's hash and the payload's size.
 */
final class Body {
  static final int TICKET_SIZE = TrafficKey.KEY_SIZE + Sha256.SIZE + Integer.BYTES;

  private Body() {}

  /** Writes the body to the end of {@code output}, and returns its ticket. */
  static byte[] seal(byte[] encoded, int payloadSize, byte[] output) {
    byte[] key = Entropy.bytes(TrafficKey.KEY_SIZE);
    int start = output.length - encoded.length - TrafficKey.TAG_SIZE;
    try {
      cipher(Cipher.ENCRYPT_MODE, key).doFinal(encoded, 0, encoded.length, output, start);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
    return new WireWriter()
        .bytes(key)
        .bytes(Sha256.of(output, start, output.length))
        .u32(payloadSize)
        .toByteArray();
  }

  /** Opens the body that lies from {@code start} to {@code end}. */
  static Content open(int version, byte[] ticket, byte[] input, int start, int end)
      throws FormatException, NotAuthenticException {
    WireReader reader = new WireReader(ticket, "envelope");
    byte[] key = reader.bytes(TrafficKey.KEY_SIZE);
    // Every subscriber has the key, and could make another body whose tag verifies.
    if (!MessageDigest.isEqual(reader.bytes(Sha256.SIZE), Sha256.of(input, start, end))) {
      throw new NotAuthenticException("the body is not the one that its envelope names");
    }
    if (end - start < TrafficKey.TAG_SIZE) {
      throw reader.malformed("its body is cut short");
    }
    try {
      Content content =
          Content.parse(
              version, cipher(Cipher.DECRYPT_MODE, key).doFinal(input, start, end - start));
      if (content.payload().length != reader.u31()) {
        throw reader.malformed("its payload is not of the size that it states");
      }
      return content;
    } catch (AEADBadTagException e) {
      throw reader.malformed("its body is not under the key that it names");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  /** The key seals nothing else, so the nonce is zeros. */
  private static Cipher cipher(int mode, byte[] key) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(key, "AES"),
        new GCMParameterSpec(8 * TrafficKey.TAG_SIZE, new byte[TrafficKey.NONCE_SIZE]));
    return cipher;
  }
}

package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;

/** The root key's word for a signing key. */
public final class KeyCertificate {
  private static final int SIZE = 108;

  private final VerifyingKey signingKey;
  private final Instant notAfter;
  private final TrailingSignature signature;

  private KeyCertificate(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.KEY_CERTIFICATE, encoded);
    signingKey = VerifyingKey.read(reader);
    notAfter = reader.time();
    signature = TrailingSignature.read(reader);
  }

  static byte[] issue(SigningKey root, VerifyingKey signingKey, Instant notAfter) {
    return root.finish(
        WireWriter.object(ObjectType.KEY_CERTIFICATE)
            .bytes(signingKey.toByteArray())
            .time(notAfter));
  }

  public static KeyCertificate read(WireReader reader) throws FormatException {
    return new KeyCertificate(reader.bytes(SIZE));
  }

  /** Returns the signing key, if {@code root} vouches for it at {@code time}. */
  public VerifyingKey verify(VerifyingKey root, Instant time) throws NotAuthenticException {
    signature.verify(root, "the signing key is not certified by the root key");
    if (time.isAfter(notAfter)) {
      throw new NotAuthenticException("the signing key's certificate ends too early");
    }
    return signingKey;
  }
}

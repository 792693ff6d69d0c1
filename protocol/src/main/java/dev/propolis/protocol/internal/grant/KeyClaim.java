package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/** A client's proof that it holds the key that it asks to have bound (RFC 9201 section 3.1). */
public final class KeyClaim {
  private KeyClaim() {}

  public static byte[] sign(String principal, SigningKey key) {
    return key.finish(
        WireWriter.object(ObjectType.KEY_CLAIM)
            .text8(principal)
            .bytes(key.verifyingKey().toByteArray()));
  }

  /** Returns the key that {@code principal} has shown that it holds. */
  public static VerifyingKey verify(byte[] claim, String principal)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.KEY_CLAIM, claim);
    String claimant = reader.text8();
    VerifyingKey key = VerifyingKey.read(reader);
    TrailingSignature.read(reader).verify(key, "the key claim is not signed by its key");
    if (!claimant.equals(principal)) {
      throw new NotAuthenticException("the key claim was made for another client");
    }
    return key;
  }
}

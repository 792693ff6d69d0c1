package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.function.UnaryOperator;

/** Our own credential, and what signs with the key that it names. */
public final class Signer {
  private final Credential credential;
  private final UnaryOperator<byte[]> sign;
  private final int signatureSize;

  Signer(Credential credential, UnaryOperator<byte[]> sign, int signatureSize) {
    this.credential = credential;
    this.sign = sign;
    this.signatureSize = signatureSize;
  }

  public static Signer of(SignedGrant grant, SigningKey holder) {
    return new Signer(Credential.of(grant), holder::sign, VerifyingKey.SIGNATURE_SIZE);
  }

  /** Returns the size of every signature of this key. */
  public int signatureSize() {
    return signatureSize;
  }

  WireWriter start(ObjectType type) {
    return credential.write(WireWriter.object(type));
  }

  byte[] signatureOver(WireWriter object) {
    return sign.apply(TrailingSignature.signedForm(object.toByteArray()));
  }

  byte[] finish(WireWriter object) {
    return object.bytes16(signatureOver(object)).toByteArray();
  }
}

package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import java.util.Arrays;

/** The signature that ends an offer or a delivery. Its size depends on the peer's kind of key. */
final class PeerSignature {
  private final byte[] signedForm;
  private final byte[] signature;

  /** Reads the signature, which must be all that is left. */
  PeerSignature(WireReader reader) throws FormatException {
    signedForm = TrailingSignature.signedForm(reader.consumed());
    signature = reader.bytes16();
    reader.end();
  }

  /**
   * Returns the SHA-256 of what is signed. It leaves out the signature, which ECDSA lets anyone
   * vary.
   */
  Bytes hash() {
    return Bytes.copyOf(
        Arrays.copyOfRange(signedForm, signedForm.length - Sha256.SIZE, signedForm.length));
  }

  Peer verify(Credential credential, Judge judge, String subject)
      throws FormatException, NotAuthenticException {
    Peer peer = judge.judge(credential);
    if (!peer.key().verifies(signedForm, signature)) {
      throw new NotAuthenticException(
          "the " + subject + " is not signed by its credential's holder");
    }
    return peer;
  }
}

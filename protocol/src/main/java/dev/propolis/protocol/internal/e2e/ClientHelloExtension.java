package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a client puts in its TLS ClientHello: its offer, its request for others' offers, or both.
 */
public record ClientHelloExtension(@Nullable Offer offer, @Nullable SyncMark request) {
  /** From the range for private use (RFC 8446 section 11). */
  public static final int TYPE = 0xFF4D;

  public static final int MAX_SIZE = 16 * 1024;

  /** The largest offer that fits beside a request. */
  public static final int MAX_OFFER_SIZE = MAX_SIZE - 64;

  /** The CONNECT User Property that carries {@link #prove}'s result, in base64url. */
  public static final String PROOF_PROPERTY = "propolis-offer-proof";

  public static ClientHelloExtension parse(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.CLIENT_HELLO_EXTENSION, encoded);
    byte[] offer = reader.bytes16();
    byte[] request = reader.bytes16();
    reader.end();
    return new ClientHelloExtension(
        offer.length == 0 ? null : Offer.parse(offer),
        request.length == 0 ? null : SyncMark.parse(request));
  }

  /** Anyone can copy a ClientHello, so the offer's owner signs the connection's exporter value. */
  public static byte[] prove(Signer signer, byte[] exporterValue) {
    return signer.signatureOver(proved(exporterValue));
  }

  public static boolean isProof(byte[] proof, Peer owner, byte[] exporterValue) {
    return owner
        .key()
        .verifies(TrailingSignature.signedForm(proved(exporterValue).toByteArray()), proof);
  }

  private static WireWriter proved(byte[] exporterValue) {
    return WireWriter.object(ObjectType.OFFER_PROOF).bytes(exporterValue);
  }

  public byte[] toByteArray() {
    return WireWriter.object(ObjectType.CLIENT_HELLO_EXTENSION)
        .bytes16(offer == null ? new byte[0] : offer.toByteArray())
        .bytes16(request == null ? new byte[0] : request.toByteArray())
        .toByteArray();
  }
}

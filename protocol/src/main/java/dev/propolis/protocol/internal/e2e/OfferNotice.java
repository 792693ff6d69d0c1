package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/**
 * The broker's word that a subscriber's rules have changed since it made its offer. It grants
 * nothing: it only makes publishers ask the authorization server.
 *
 * @param revision that of the latest change, in the feed
 */
public record OfferNotice(long revision) {
  public static OfferNotice parse(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.OFFER_NOTICE, encoded);
    OfferNotice notice = new OfferNotice(reader.u64());
    reader.end();
    return notice;
  }

  public byte[] toByteArray() {
    return WireWriter.object(ObjectType.OFFER_NOTICE).u64(revision).toByteArray();
  }
}

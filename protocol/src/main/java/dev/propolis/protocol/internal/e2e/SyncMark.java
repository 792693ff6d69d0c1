package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;

/**
 * A publisher's request for offers, and the answer that follows the last of them. A stock broker
 * sends it back as it is. The extension says in it how far the publisher has now come.
 *
 * @param nonce ties an answer to its request
 * @param epoch names the extension's queue since its start; 0 if the publisher has seen none of it
 * @param revision the publisher has had every change to that queue up to this one
 */
public record SyncMark(long nonce, long epoch, long revision) {
  public static SyncMark parse(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.SYNC_MARK, encoded);
    SyncMark syncMark = new SyncMark(reader.u64(), reader.u64(), reader.u64());
    reader.end();
    return syncMark;
  }

  /** Returns a value for a nonce or an epoch. */
  public static long random() {
    return (ByteBuffer.wrap(Entropy.bytes(Long.BYTES)).getLong() >>> 1) | 1;
  }

  public byte[] toByteArray() {
    return WireWriter.object(ObjectType.SYNC_MARK)
        .u64(nonce)
        .u64(epoch)
        .u64(revision)
        .toByteArray();
  }
}

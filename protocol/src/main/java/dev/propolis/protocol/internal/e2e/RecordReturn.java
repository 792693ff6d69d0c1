package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;

/**
 * A subscriber's word that it has no key for a record, and the extension's answer. A PUBACK cannot
 * say this: whatever its reason code, the broker must then discard a share group's message (MQTT 5
 * section 4.8.2).
 *
 * @param taken in the answer: the record was a share group's, and now waits for another member
 */
public record RecordReturn(Bytes recordId, boolean taken) {
  private static final int ID_SIZE = 16;
  private static final int HASHED_SIZE = 160;

  /** Returns what tells a record from all others. Its header has its origin, salt and counter. */
  public static Bytes idOf(byte[] record) {
    return Bytes.copyOf(
        Arrays.copyOf(Sha256.of(record, 0, Math.min(record.length, HASHED_SIZE)), ID_SIZE));
  }

  public static RecordReturn parse(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.RECORD_RETURN, encoded);
    Bytes recordId = reader.id(ID_SIZE);
    int taken = reader.u8();
    if (taken > 1) {
      throw reader.malformed("unknown flag");
    }
    reader.end();
    return new RecordReturn(recordId, taken == 1);
  }

  public byte[] toByteArray() {
    return WireWriter.object(ObjectType.RECORD_RETURN)
        .bytes(recordId.toByteArray())
        .u8(taken ? 1 : 0)
        .toByteArray();
  }
}

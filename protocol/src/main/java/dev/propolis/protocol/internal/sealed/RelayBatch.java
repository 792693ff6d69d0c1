package dev.propolis.protocol.internal.sealed;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The framing of the relay's one command, as in {@code ta/include/relay_ta.h}. */
public final class RelayBatch {
  public static final UUID TA_UUID = UUID.fromString("70726f70-6f6c-4973-8001-72656c617931");
  public static final int COMMAND = 1;
  public static final int MAX_SIZE = 1 << 20;
  public static final int MAX_OPERATIONS = 256;

  public static final int MAX_CACHED_KEYS = 4096;
  public static final int MAX_CACHED_BYTES = 1 << 20;
  public static final int STORAGE_SLOTS = 1 << 16;

  private static final int VERSION = 1;
  private static final List<RelayStatus> STATUSES = List.of(RelayStatus.values());

  private RelayBatch() {}

  /** Returns the input that opens a session. */
  public static byte[] sessionParameter(VerifyingKey rootKey, int cachedKeys) {
    return new WireWriter().bytes(rootKey.toByteArray()).u16(cachedKeys).toByteArray();
  }

  /** Returns the request in pieces, none of which is a copy of a message. */
  public static List<byte[]> requestParts(List<RelayOperation> operations) {
    List<byte[]> parts = new ArrayList<>(1 + 2 * operations.size());
    parts.add(new WireWriter().u8(VERSION).u16(operations.size()).toByteArray());
    for (RelayOperation operation : operations) {
      parts.add(operation.head);
      parts.add(operation.tail);
    }
    return parts;
  }

  public static List<RelayAnswer> parseResponse(byte[] response, int operationCount)
      throws FormatException {
    WireReader reader = new WireReader(response, "relay response");
    if (reader.u16() != operationCount) {
      throw reader.malformed("it answers another number of operations");
    }
    List<RelayAnswer> answers =
        reader.list(operationCount, () -> new RelayAnswer(readStatus(reader), reader.bytes32()));
    reader.end();
    return answers;
  }

  private static RelayStatus readStatus(WireReader reader) throws FormatException {
    int code = reader.u8();
    for (RelayStatus status : STATUSES) {
      if (status.code == code) {
        return status;
      }
    }
    throw reader.malformed("unknown status");
  }
}

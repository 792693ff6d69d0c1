package dev.propolis.query;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.internal.audit.OutputMessage;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Program;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives each row of a query with no window once, and says when some may be missing.
 *
 * <p>A run that begins from a snapshot takes the messages since then again, in other ticks. So a
 * row is known by its event, and a run by the last result before the checkpoint at which it is
 * joined.
 */
final class Ticks {
  /** Several snapshots' worth, at the fastest pace. */
  private static final int REMEMBERED = 16_384;

  /** What names a row: its event's place among its source's. */
  record Key(Instant sentAt, String source, long ordinal) {
    static Key read(ByteBuffer row) {
      return new Key(
          Instant.ofEpochMilli(row.getLong()),
          (String) Cells.read(Program.Field.SOURCE.column().type(), row),
          row.getLong());
    }

    boolean isAfter(Key other) {
      return sentAt.equals(other.sentAt) ? ordinal > other.ordinal : sentAt.isAfter(other.sentAt);
    }
  }

  private record Given(Key key, Bytes run) {}

  private final int rowSize;
  private final Map<String, Given> lastBySource = new HashMap<>();
  private final Set<Long> seen = new LinkedHashSet<>();

  Ticks(Program program) {
    rowSize = program.width() * Long.BYTES;
  }

  /** Returns the first seven bytes of the message's hash, as the TA keeps them. */
  static long fingerprint(OutputMessage message) {
    return ByteBuffer.wrap(message.hash().toByteArray()).getLong() >>> Byte.SIZE;
  }

  /** Notes a result up to which the consumer has been told. Returns whether it is a new one. */
  boolean note(long fingerprint) {
    boolean isNew = seen.add(fingerprint);
    if (seen.size() > REMEMBERED) {
      seen.remove(seen.iterator().next());
    }
    return isNew;
  }

  /** Returns the result without the rows that another run has given. */
  Run.Result news(Run.Result result, OutputMessage message) {
    note(fingerprint(message));
    List<ByteBuffer> rows = new ArrayList<>();
    for (ByteBuffer part : result.parts()) {
      for (int at = part.position(); at < part.limit(); at += rowSize) {
        ByteBuffer row = part.slice(at, rowSize);
        Key key = Key.read(row.duplicate());
        Given last = lastBySource.get(key.source);
        if (last == null || last.run.equals(message.run()) || key.isAfter(last.key)) {
          lastBySource.put(key.source, new Given(key, message.run()));
          rows.add(row);
        }
      }
    }
    return new Run.Result(
        result.release(), result.heading(), rows, result.sentAt(), result.delayed());
  }
}

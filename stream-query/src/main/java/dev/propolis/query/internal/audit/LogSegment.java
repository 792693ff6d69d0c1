package dev.propolis.query.internal.audit;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.query.internal.manifest.Program;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A stretch of one worker's audit records. {@code nextId} is its next uArray's id before them. */
public record LogSegment(
    int version, int worker, long index, long nextId, List<AuditRecord> records) {
  private static final int NEWEST_VERSION = 2;
  private static final List<Kind> KINDS = List.of(Kind.values());

  public static LogSegment decode(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "log segment");
    int version = reader.u8();
    if (version < 1 || version > NEWEST_VERSION) {
      throw reader.malformed("its version is unknown");
    }
    int worker = reader.u8();
    long index = (long) reader.u16() << 16 | reader.u16();
    long nextId = reader.u64();
    int count = reader.u16();
    ColumnReader columns = new ColumnReader(reader.rest());
    long[] codes = columns.read(count, false);
    long[] times = columns.read(count, true);
    List<AuditRecord> records = new ArrayList<>(count);
    Map<Kind, List<AuditRecord>> byKind = new EnumMap<>(Kind.class);
    for (int i = 0; i < count; i++) {
      long node = codes[i] - Kind.FIRST_RUN_CODE;
      boolean run = node >= 0 && node < Program.MAX_NODES;
      if (!run && (codes[i] < 0 || codes[i] >= KINDS.size() - 1)) {
        throw reader.malformed("a record's kind is unknown");
      }
      Kind kind = run ? Kind.RUN : KINDS.get((int) codes[i]);
      AuditRecord record =
          new AuditRecord(
              kind, run ? (int) node : 0, times[i], new long[kind.fields(version).size()]);
      records.add(record);
      byKind.computeIfAbsent(kind, unused -> new ArrayList<>()).add(record);
    }
    for (List<AuditRecord> alike : byKind.values()) {
      fill(alike, version, columns);
    }
    columns.end();
    return new LogSegment(version, worker, index, nextId, records);
  }

  private static void fill(List<AuditRecord> alike, int version, ColumnReader columns)
      throws FormatException {
    List<Field> fields = alike.get(0).kind().fields(version);
    for (int field = 0; field < fields.size(); field++) {
      long[] column = columns.read(alike.size(), fields.get(field).differences());
      for (int i = 0; i < column.length; i++) {
        // No field uses the top bits, so that the verifier's sums cannot wrap.
        if (column[i] >>> 62 != 0) {
          throw new FormatException("malformed log segment: a number is out of range");
        }
        alike.get(i).values[field] = column[i];
      }
    }
  }
}

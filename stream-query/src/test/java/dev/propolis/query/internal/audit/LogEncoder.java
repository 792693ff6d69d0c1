package dev.propolis.query.internal.audit;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.List;

/** Writes log segments, as only the TA does in the product. Its codes are valid, but not short. */
public final class LogEncoder {
  private final StringBuilder bits = new StringBuilder();

  private LogEncoder() {}

  /** Reads a message that has no signature, which main code outside this package cannot. */
  public static OutputMessage readUnsigned(byte[] message) throws FormatException {
    return OutputMessage.read(message, Bytes.copyOf(Sha256.of(message)));
  }

  @SuppressWarnings("EnumOrdinal")
  public static byte[] encode(LogSegment segment) {
    LogEncoder columns = new LogEncoder();
    List<AuditRecord> records = segment.records();
    columns.column(
        records.stream()
            .mapToLong(
                each ->
                    each.kind() == Kind.RUN
                        ? Kind.FIRST_RUN_CODE + each.node()
                        : each.kind().ordinal())
            .toArray(),
        false);
    columns.column(records.stream().mapToLong(AuditRecord::time).toArray(), true);
    for (Kind kind : Kind.values()) {
      for (Field field : kind.fields(segment.version())) {
        columns.column(
            records.stream()
                .filter(each -> each.kind() == kind)
                .mapToLong(each -> each.get(field))
                .toArray(),
            field.differences());
      }
    }
    return new WireWriter()
        .u8(segment.version())
        .u8(segment.worker())
        .u32(segment.index())
        .u64(segment.nextId())
        .u16(records.size())
        .bytes(pack(columns.bits.toString()))
        .toByteArray();
  }

  static byte[] pack(String bits) {
    byte[] bytes = new byte[(bits.length() + 7) / 8];
    for (int i = 0; i < bits.length(); i++) {
      bytes[i / 8] |= (byte) ((bits.charAt(i) - '0') << (7 - i % 8));
    }
    return bytes;
  }

  private void column(long[] values, boolean differences) {
    if (values.length == 0) {
      return;
    }
    long[] stored = values.clone();
    for (int i = 0; differences && i < values.length; i++) {
      long difference = values[i] - (i == 0 ? 0 : values[i - 1]);
      stored[i] = (difference << 1) ^ (difference >> 63);
    }
    List<Integer> symbols =
        Arrays.stream(stored).mapToObj(LogEncoder::symbol).distinct().sorted().toList();
    int longest = 32 - Integer.numberOfLeadingZeros(symbols.size() - 1);
    int shorter = (1 << longest) - symbols.size();
    write(symbols.size(), 7);
    for (int rank = 0; rank < symbols.size(); rank++) {
      write(symbols.get(rank), 7);
      write(rank < shorter ? longest - 1 : longest, 5);
    }
    for (long value : stored) {
      int rank = symbols.indexOf(symbol(value));
      write(rank < shorter ? rank : rank + shorter, rank < shorter ? longest - 1 : longest);
      write(value, symbol(value) < 16 ? 0 : symbol(value) - 12);
    }
  }

  private static int symbol(long value) {
    return value >= 0 && value < 16 ? (int) value : 75 - Long.numberOfLeadingZeros(value);
  }

  private void write(long value, int count) {
    for (int bit = count - 1; bit >= 0; bit--) {
      bits.append(value >>> bit & 1);
    }
  }
}

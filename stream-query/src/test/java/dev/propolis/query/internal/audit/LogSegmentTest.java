package dev.propolis.query.internal.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogSegmentTest {
  private static final String KINDS_ALL_GAP = "0000001 0000011 00000";
  private static final String ZEROS = "0000001 0000000 00000";

  @Test
  void readsColumnsThatAreWrittenOutFromTheFormat() throws FormatException {
    // The times 10 and 11 are the differences 10 and 1, stored as 20 (symbol 16) and 2.
    String times = "0000010 0000010 00001 0010000 00001" + " 1 0100" + " 0";
    String sources = "0000001 0000110 00000";

    assertThat(decode(KINDS_ALL_GAP + times + sources + ZEROS).records())
        .map(AuditRecord::toString)
        .containsExactly("ts=10 GAP [3, 0]", "ts=11 GAP [6, 0]");
  }

  @ParameterizedTest
  @CsvSource({
    "0000000, not complete",
    "0000001 0000011 00001, not complete",
    "0000010 0000011 00001 0000100 00010, not complete",
    "0000010 0000011 00000 0000100 00001, not complete",
    "0000010 0000011 00001 0000011 00001, out of order",
    "0000001 1001100 00000, out of order or range",
    "0000001 0001110 00000" + ZEROS + ", kind is unknown",
    KINDS_ALL_GAP + ", cut short",
    KINDS_ALL_GAP + ZEROS + ZEROS + ZEROS + "1, left over",
    KINDS_ALL_GAP + ZEROS + ZEROS + ZEROS + "00000000, left over",
    KINDS_ALL_GAP + ZEROS + ZEROS + "0000001 0000001 00000, out of range"
  })
  void refusesMalformedColumns(String bits, String cause) {
    assertThatThrownBy(() -> decode(bits))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void readsBackRandomRecords() throws FormatException {
    Random random = new Random(1);
    for (int round = 0; round < 50; round++) {
      List<AuditRecord> records = new ArrayList<>();
      for (int count = random.nextInt(300); count > 0; count--) {
        Kind kind = List.of(Kind.values()).get(random.nextInt(Kind.values().length));
        long[] values =
            random
                .longs(kind.fields().size())
                .map(value -> value >>> random.nextInt(2, 64))
                .toArray();
        records.add(
            new AuditRecord(
                kind, kind == Kind.RUN ? random.nextInt(64) : 0, random.nextLong(), values));
      }
      LogSegment segment = new LogSegment(2, round, 1L << 31, round, records);

      assertThat(LogSegment.decode(LogEncoder.encode(segment))).hasToString(segment.toString());
    }
  }

  private static LogSegment decode(String bits) throws FormatException {
    return LogSegment.decode(
        new WireWriter()
            .u8(1)
            .u8(0)
            .u32(1)
            .u64(1)
            .u16(2)
            .bytes(LogEncoder.pack(bits.replace(" ", "")))
            .toByteArray());
  }
}

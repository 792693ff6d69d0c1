package dev.propolis.protocol.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BatchWriterTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("t", ColumnType.TIMESTAMP),
          new Column("v", ColumnType.decimal(18, 2)),
          new Column("k", ColumnType.varchar(4)));

  private static BatchWriter writer(BatchWriter.Past past) {
    return new BatchWriter(COLUMNS, "t", Duration.ofMillis(16), past);
  }

  /** Returns the sequence, the watermark and the horizon. */
  private static List<Long> header(byte[] batch) {
    ByteBuffer fields = ByteBuffer.wrap(batch);
    return List.of(fields.getLong(20), fields.getLong(28), fields.getLong(36));
  }

  @Test
  void aSmallBatchGivesItsColumnsTheWidthOfTheirTypes() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    writer.add(Instant.ofEpochMilli(0x102), new BigDecimal("-0.010"), "é");
    writer.add(0x100, new BigDecimal("42949672.95"), null);

    String batch = HexFormat.of().formatHex(writer.take());

    assertThat(batch).startsWith("50524202");
    assertThat(batch.substring(40))
        .isEqualTo(
            """
        0000000000000001 00000000000000f2 0000000000000000
            0001000000000000 0000000000000010 00 0002 03
        0174 04 00 08 0000000000000000 0201000000000000 0001000000000000
        0176 83 02 08 0000000000000000 ffffffffffffffff ffffffff00000000 00
        016b 85 00 04 0000000000000000 c3a90000 00000000 02
        """
                .replaceAll("\\s", ""));
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "64, 0", "65, 455"})
  void onlyALargeBatchShowsHowWideItsValuesAre(int events, int difference) throws Exception {
    BatchWriter shorter = writer(BatchWriter.Past.NONE);
    BatchWriter longer = writer(BatchWriter.Past.NONE);
    for (int i = 0; i < events; i++) {
      shorter.add(100, 0, "a");
      longer.add(100, (long) i << 32, "abcd");
    }

    assertThat(longer.take().length - shorter.take().length).isEqualTo(difference);
  }

  @Test
  void horizonCoversEarlierBatchesAndTheWatermarkNeverFalls() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    writer.add(100, 0, "a");
    assertThat(header(writer.take())).containsExactly(1L, 84L, 0L);
    assertThat(writer.hasNews()).isFalse();

    writer.add(83, 0, "a");
    writer.add(84, 0, "a");
    assertThat(header(writer.take())).containsExactly(2L, 84L, 101L);
    assertThat(writer.lateEvents()).isEqualTo(1);

    writer.advanceTo(200);
    assertThat(header(writer.take())).containsExactly(3L, 184L, 101L);
    assertThat(header(writer.finish())).containsExactly(4L, BatchWriter.END, 184L);
  }

  @Test
  void unknownPastReachesTheLatenessBeyondTheFirstEvent() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.UNKNOWN);
    writer.add(100, 0, "a");

    assertThat(header(writer.take())).containsExactly(1L, 84L, 117L);
    assertThat(header(writer.take())).containsExactly(2L, 84L, 117L);
  }

  @Test
  void eventFromTheFutureMovesNeitherWatermarkNorHorizon() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    writer.add(100, 0, "a");
    writer.add(1001 + BatchWriter.MAX_LEAD, 0, "a");

    assertThat(header(writer.take(1000))).containsExactly(1L, 84L, 0L);
    assertThat(header(writer.take(1000))).containsExactly(2L, 84L, 101L);
  }

  @Test
  void clockThatIsALittleAheadTakesTheWatermarkOnlyToThePresent() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    writer.add(5000, 0, "a");

    assertThat(header(writer.take(1000))).containsExactly(1L, 984L, 0L);
  }

  @Test
  void unknownPastReachesAClockThatIsAheadAndAtLeastThePresent() throws Exception {
    BatchWriter ahead = writer(BatchWriter.Past.UNKNOWN);
    ahead.add(160_000, 0, "a");
    BatchWriter idle = writer(BatchWriter.Past.UNKNOWN);
    idle.advanceTo(95_000);

    assertThat(header(ahead.take(100_000))).endsWith(160_017L);
    assertThat(header(idle.take(100_000))).endsWith(100_017L);
  }

  @Test
  void positionOfAnEndedRunCoversEveryWindowThatItHasEnded() {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    writer.finish(1000);

    assertThat(writer.position().horizon()).isEqualTo(1001 + BatchWriter.MAX_LEAD);
  }

  @Test
  void runThatFollowsAnotherNamesItsLastBatchAndKeepsItsWatermarks() throws Exception {
    BatchWriter earlier = writer(BatchWriter.Past.NONE);
    earlier.add(100, 0, "a");
    byte[] last = earlier.stop(1000);
    BatchWriter writer = writer(BatchWriter.Past.UNKNOWN);
    writer.startAfter(SourcePosition.parse(earlier.position().toByteArray()));

    byte[] first = writer.take(2000);

    assertThat(header(first)).containsExactly(1L, 84L, 101L);
    assertThat(Arrays.copyOfRange(first, 61, 85)).isEqualTo(Arrays.copyOfRange(last, 4, 28));
  }

  static Stream<Arguments> badEvents() {
    return Stream.of(
        Arguments.of(new Object[] {1, 1.5, "a"}, "cannot hold a Double"),
        Arguments.of(new Object[] {null, 1, "a"}, "needs a time"),
        Arguments.of(new Object[] {1, new BigDecimal("7.777"), "a"}, "that many decimal places"),
        Arguments.of(new Object[] {1, new BigDecimal("1e16"), "a"}, "a number of that size"),
        Arguments.of(new Object[] {1, new BigDecimal("7e999999999"), "a"}, "a number of that size"),
        Arguments.of(new Object[] {1, 1, "77777"}, "a text of 5 bytes"),
        Arguments.of(new Object[] {1, 1, "a\0"}, "U+0000"),
        Arguments.of(new Object[] {1, 1, 7}, "cannot hold a number"),
        Arguments.of(new Object[] {-1, 1, "a"}, "between the years"),
        Arguments.of(new Object[] {1, 1}, "has 2 values"));
  }

  @ParameterizedTest
  @MethodSource("badEvents")
  void badEventIsRefusedUnquotedAndLeavesNoTrace(Object[] event, String cause) {
    BatchWriter writer = writer(BatchWriter.Past.NONE);

    assertThatThrownBy(() -> writer.add(event))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("77");

    assertThat(writer.hasNews()).isFalse();
  }

  @Test
  void fullBatchOfTheWidestValuesJustFitsASealedMessage() throws Exception {
    BatchWriter writer = writer(BatchWriter.Past.NONE);
    for (long i = 0; !writer.isFull(); i++) {
      writer.add(i << 32, i == 0 ? null : i << 32, i == 0 ? null : "abcd");
    }

    assertThat(writer.take().length)
        .isBetween(Content.MAX_QUERIED_PAYLOAD_SIZE - 22 - 24, Content.MAX_QUERIED_PAYLOAD_SIZE);
  }
}

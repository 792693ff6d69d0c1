package dev.propolis.it.ta;

import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A batch for {@link #SUM}, with every field open to the test.
 *
 * @param events a time and then a value, for each event
 */
@SuppressWarnings("ArrayRecordComponent")
record Readings(
    int run, long sequence, long watermark, long horizon, int valueType, long[] events) {
  static final String STREAM =
      "CREATE STREAM s (ts TIMESTAMP, v BIGINT NOT NULL) WITH (topic = 'ward/+', time = 'ts');";
  static final String SUM =
      STREAM + "SELECT SUM(v) + 0 AS total FROM s WHERE v <> 13 GROUP BY TUMBLINGWINDOW(ss, 1);";
  static final String TOPIC = "ward/3";
  static final long END = 1L << 48;

  /** The header of the batches that released clients send. */
  static final byte[] VERSION_1 = {'P', 'R', 'B', 1};

  /** The TA's STREAM_MAX_VEILED_EVENTS. */
  private static final int LARGEST_SMALL_SEGMENT = 64;

  private static final int BIGINT = 2;
  private static final int TIMESTAMP = 4;

  static Readings batch(long sequence, long watermark, long... events) {
    return new Readings(0, sequence, watermark, 0, BIGINT, events);
  }

  /** Says that the source has sent events below this time before. */
  Readings after(long newHorizon) {
    return new Readings(run, sequence, watermark, newHorizon, valueType, events);
  }

  Readings inRun(int newRun) {
    return new Readings(newRun, sequence, watermark, horizon, valueType, events);
  }

  /** Adds zeros at each event's time, so that no segment is small and a host runs its steps. */
  Readings enlarged() {
    LongStream zeros =
        IntStream.range(0, events.length * LARGEST_SMALL_SEGMENT)
            .mapToLong(i -> i % 2 == 0 ? events[i % events.length] : 0);
    return new Readings(
        run,
        sequence,
        watermark,
        horizon,
        valueType,
        LongStream.concat(Arrays.stream(events), zeros).toArray());
  }

  Readings withWrongType() {
    return new Readings(run, sequence, watermark, horizon, TIMESTAMP, events);
  }

  Instant sentAt(Instant start) {
    return start.plusMillis(100L * run + sequence);
  }

  byte[] encode() {
    byte[] runId = new byte[16];
    Arrays.fill(runId, (byte) run);
    WireWriter writer =
        new WireWriter()
            .bytes(VERSION_1)
            .bytes(runId)
            .u64(sequence)
            .u64(watermark)
            .u64(horizon)
            .u16(events.length / 2)
            .u8(2);
    writer.text8("ts").u8(TIMESTAMP).u8(0).u8(Long.BYTES).i64(0).bytes(column(0));
    return writer
        .text8("v")
        .u8(valueType)
        .u8(0)
        .u8(Long.BYTES)
        .i64(0)
        .bytes(column(1))
        .toByteArray();
  }

  private byte[] column(int field) {
    ByteBuffer values =
        ByteBuffer.allocate(events.length / 2 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = field; i < events.length; i += 2) {
      values.putLong(events[i]);
    }
    return values.array();
  }
}

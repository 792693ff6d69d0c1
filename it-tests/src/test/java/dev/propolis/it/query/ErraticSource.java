package dev.propolis.it.query;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.SourceFaults;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;

/**
 * A live source with disorder, wrong clocks, silence and restarts. It works out by the rules of
 * docs/clients-and-queries/analytics.md which of its events are late or bad.
 */
final class ErraticSource {
  static final long LATENESS = 2000;
  static final long MAX_DISORDER = 15_000;
  private static final long[] CLOCK_ERRORS = {3_600_000, 86_400_000, 60_000, -40_000};

  private record Sent(long at, Bytes payload) {}

  final String name;

  /** Each event that is not from the future, as a row of SQL for {@link DuckDb#loadSent}. */
  final List<String> rows = new ArrayList<>();

  /** The watermark that the TA has once it has all batches so far. */
  long watermark;

  long newestEvent;

  private final Query query;
  private final Random random;
  private final boolean steady;
  private final Duration ownLateness;
  private final Queue<Sent> outbox = new ArrayDeque<>();
  private BatchWriter writer;
  private SourcePosition stoppedAt;
  private boolean hasSent;
  private long highest;
  private long clockError;
  private long silentUntil;
  private long late;
  private long future;
  private long junk;

  /** A {@code steady} one has only disorder and idle times. */
  ErraticSource(String name, Query query, Random random, boolean steady) {
    this.name = name;
    this.query = query;
    this.random = random;
    this.steady = steady;
    ownLateness = Duration.ofMillis(random.nextBoolean() ? LATENESS : 0);
    begin(BatchWriter.Past.NONE);
  }

  SourceFaults faults() {
    return new SourceFaults(name, late, future, 0, 0, junk);
  }

  void step(long now) throws FormatException {
    if (now < silentUntil) {
      return;
    }
    if (stoppedAt != null) {
      begin(BatchWriter.Past.UNKNOWN);
      writer.startAfter(stoppedAt);
      stoppedAt = null;
    }
    switch (steady || !hasSent ? -1 : random.nextInt(40)) {
      case 0 -> silentUntil = now + random.nextLong(90_000);
      case 1 -> clockError = CLOCK_ERRORS[random.nextInt(CLOCK_ERRORS.length)];
      case 2, 3, 4, 5 -> clockError = 0;
      case 6 -> {
        begin(BatchWriter.Past.UNKNOWN);
        highest = 0;
      }
      case 7, 8 -> stop(now, writer.stop(now));
      case 9 -> {
        if (random.nextInt(4) == 0) {
          stop(now, writer.finish(now));
          watermark =
              Math.max(watermark, now + BatchWriter.MAX_LEAD + query.windowSize().toMillis());
        }
      }
      case 10 -> {
        outbox.add(new Sent(now, Bytes.copyOf(new byte[] {'{', '}'})));
        junk++;
      }
      case 11 -> {
        addEvents(now, false);
        var unused = writer.take(now);
        beat(now);
      }
      default -> {
        if (random.nextInt(4) == 0) {
          beat(now);
        } else {
          addEvents(now, true);
          send(now, writer.take(now));
        }
      }
    }
  }

  /** Has the broker acknowledge all that waits. */
  void deliver(KeptQuery to) throws IOException {
    for (Sent sent = outbox.poll(); sent != null; sent = outbox.poll()) {
      // MQTT delivers at least once.
      for (int copies = sent.payload.length() > 2 && random.nextInt(20) == 0 ? 2 : 1;
          copies > 0;
          copies--) {
        to.acknowledge(name, sent.at, sent.payload.toByteArray());
      }
    }
  }

  private void begin(BatchWriter.Past past) {
    writer = new BatchWriter(query.streams().get(0).columns(), "ts", ownLateness, past);
    hasSent = false;
  }

  private void stop(long now, byte[] last) {
    send(now, last);
    stoppedAt = writer.position();
    silentUntil = now + random.nextLong(20_000);
  }

  private void beat(long now) throws FormatException {
    writer.advanceTo(now - 5000);
    highest = Math.max(highest, now - 5000);
    send(now, writer.take(now));
  }

  /** A window that lacks an event of a lost batch must name its source, so those are rows too. */
  private void addEvents(long now, boolean arrive) throws FormatException {
    long size = query.windowSize().toMillis();
    long hop = query.windowHop().toMillis();
    for (int count = random.nextInt(1, 6); count > 0; count--) {
      long time =
          now + clockError - random.nextLong(random.nextInt(6) == 0 ? MAX_DISORDER : LATENESS);
      int key = random.nextInt(3);
      int value = random.nextInt(100);
      writer.add(time, key, value);
      if (time > now + BatchWriter.MAX_LEAD) {
        future += arrive ? 1 : 0;
        continue;
      }
      rows.add("(epoch_ms(%d), %d, %d, '%s', %d)".formatted(time, key, value, name, watermark));
      late += arrive && ((time - size) / hop + 1) * hop + size <= watermark ? 1 : 0;
      highest = Math.max(highest, Math.min(time, now));
      newestEvent = Math.max(newestEvent, time);
    }
  }

  private void send(long now, byte[] batch) {
    outbox.add(new Sent(now, Bytes.copyOf(batch)));
    watermark = Math.max(watermark, highest - LATENESS);
    hasSent = true;
  }
}

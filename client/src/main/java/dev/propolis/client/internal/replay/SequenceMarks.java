package dev.propolis.client.internal.replay;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Remembers which messages have come from each publisher's run on each topic. Not thread-safe. */
final class SequenceMarks {
  private static final int GAPS_PER_SOURCE = 64;

  /**
   * Beyond those, for all sources together. Honest gaps come by the thousand: in a share group, and
   * while QoS 0 passes a long queue.
   */
  static final int SPARE_GAPS = 100_000;

  private record Source(Bytes run, String topic, boolean wills) {}

  /** Each publisher has its own budget, so that none can crowd out another's marks. */
  private static final class Origin {
    final Map<Source, RunMarks> bySource = new LinkedHashMap<>(2, 0.75f, true);
    Instant forgottenUpTo = Instant.EPOCH;
  }

  private static final class RunMarks {
    long highest = -1;
    Instant lastSentAt = Instant.EPOCH;
    int spare;

    /** From the first to the last sequence number of each gap. */
    final TreeMap<Long, Long> gaps = new TreeMap<>();
  }

  private final int sourcesPerOrigin;
  private final Map<String, Origin> origins = new HashMap<>();

  /** For each spare gap, oldest first, whose it is or was. */
  private final Deque<RunMarks> spareGaps = new ArrayDeque<>(0);

  SequenceMarks(int sourcesPerOrigin) {
    this.sourcesPerOrigin = sourcesPerOrigin;
  }

  boolean knowsRunOf(String topic, Provenance message) {
    Origin origin = origins.get(message.origin());
    return origin != null && origin.bySource.containsKey(new Source(message.run(), topic, false));
  }

  boolean isNext(String topic, Provenance message) {
    Origin origin = origins.get(message.origin());
    RunMarks marks =
        origin == null
            ? null
            : origin.bySource.get(new Source(message.run(), topic, message.will()));
    return marks != null && message.sequence() == marks.highest + 1;
  }

  /** With a {@code firstSequence} above 0, the messages from that one on were meant for us. */
  Verdict record(String topic, Provenance message, long firstSequence) {
    Origin origin = origins.computeIfAbsent(message.origin(), name -> new Origin());
    Source source = new Source(message.run(), topic, message.will());
    RunMarks marks = origin.bySource.get(source);
    if (marks != null && message.sequence() > marks.highest) {
      return advance(marks, message);
    }
    if (!message.sentAt().isAfter(origin.forgottenUpTo)) {
      return new Verdict(Order.FORGOTTEN, 0);
    }
    return marks == null
        ? advance(start(origin, source, Math.min(firstSequence, message.sequence())), message)
        : new Verdict(fill(marks, message.sequence()) ? Order.LATE : Order.SEEN, 0);
  }

  void write(WireWriter writer) {
    writer.u32(origins.size());
    origins.forEach(
        (name, origin) -> {
          writer.text8(name).time(origin.forgottenUpTo).u32(origin.bySource.size());
          origin.bySource.forEach(
              (source, marks) -> {
                writer
                    .bytes(source.run().toByteArray())
                    .text16(source.topic())
                    .u8(source.wills() ? 1 : 0);
                writer.u64(marks.highest).time(marks.lastSentAt).u32(marks.gaps.size());
                marks.gaps.forEach((first, last) -> writer.u64(first).u64(last));
              });
        });
  }

  void read(WireReader reader) throws FormatException {
    for (int names = reader.u31(); names > 0; names--) {
      Origin origin = origins.computeIfAbsent(reader.text8(), name -> new Origin());
      origin.forgottenUpTo = reader.time();
      for (int sources = reader.u31(); sources > 0; sources--) {
        Source source =
            new Source(reader.id(Provenance.RUN_SIZE), reader.text16(), reader.u8() != 0);
        RunMarks marks = start(origin, source, 0);
        marks.highest = reader.u64();
        marks.lastSentAt = reader.time();
        for (int gaps = reader.u31(); gaps > 0; gaps--) {
          addGap(marks, reader.u64(), reader.u64());
        }
      }
    }
  }

  private RunMarks start(Origin origin, Source source, long firstSequence) {
    if (origin.bySource.size() == sourcesPerOrigin) {
      Iterator<RunMarks> eldest = origin.bySource.values().iterator();
      origin.forgottenUpTo =
          Collections.max(List.of(origin.forgottenUpTo, eldest.next().lastSentAt));
      eldest.remove();
    }
    RunMarks marks = new RunMarks();
    marks.highest = firstSequence - 1;
    addGap(marks, 1, firstSequence - 1);
    origin.bySource.put(source, marks);
    return marks;
  }

  private Verdict advance(RunMarks marks, Provenance message) {
    // What came before the first message that we see may predate the subscription, and is no gap.
    // Most Wills are never published.
    long missing = marks.highest < 0 || message.will() ? 0 : message.sequence() - marks.highest - 1;
    addGap(marks, Math.max(1, marks.highest + 1), message.sequence() - 1);
    marks.highest = message.sequence();
    marks.lastSentAt = Collections.max(List.of(marks.lastSentAt, message.sentAt()));
    return new Verdict(missing == 0 ? Order.NEXT : Order.AFTER_GAP, missing);
  }

  private boolean fill(RunMarks marks, long sequence) {
    Map.Entry<Long, Long> gap = marks.gaps.floorEntry(sequence);
    if (gap == null || gap.getValue() < sequence) {
      return false;
    }
    marks.gaps.remove(gap.getKey());
    addGap(marks, gap.getKey(), sequence - 1);
    addGap(marks, sequence + 1, gap.getValue());
    return true;
  }

  private void addGap(RunMarks marks, long first, long last) {
    if (first > last) {
      return;
    }
    marks.gaps.put(first, last);
    if (marks.gaps.size() > GAPS_PER_SOURCE + marks.spare) {
      marks.spare++;
      spareGaps.add(marks);
    }
    if (spareGaps.size() > SPARE_GAPS) {
      RunMarks oldest = spareGaps.remove();
      if (oldest.gaps.size() > GAPS_PER_SOURCE + --oldest.spare) {
        oldest.gaps.pollFirstEntry();
      }
    }
  }
}

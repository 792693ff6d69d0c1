package dev.propolis.tools.internal.stack.demo;

import static java.util.Objects.requireNonNull;

import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.text.ParseException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The last few seconds of what the subscribers have received. It is thread-safe. */
final class Station {
  private static final int MESSAGES_KEPT = 8;
  private static final int RESULTS_KEPT = 2;

  /** One message: its samples, and the envelope in which the broker sent them. */
  static final class Received {
    final byte[] payload;
    final short[] samples;
    final byte[] envelope;

    /** How many of the bed's samples came before it. */
    final long position;

    Received(byte[] payload, byte[] envelope, long position) throws ParseException {
      this.payload = payload;
      samples = EcgJson.samplesIn(payload);
      this.envelope = envelope;
      this.position = position;
    }

    long end() {
      return position + samples.length;
    }
  }

  /**
   * What there is to show.
   *
   * @param seconds since the first message arrived
   * @param results the latest first
   */
  record Snapshot(
      Map<Bed, List<Received>> messages,
      double hertz,
      double seconds,
      List<WindowResult> results,
      long auditRecords,
      Optional<String> violation) {}

  private final Map<Bed, Deque<Received>> messages = new LinkedHashMap<>();
  private final Deque<WindowResult> results = new ArrayDeque<>();
  private final double hertz;
  private @Nullable Long firstArrivalNanos;
  private long auditRecords;
  private @Nullable String violation;

  Station(List<Bed> beds, double hertz) {
    beds.forEach(bed -> messages.put(bed, new ArrayDeque<>()));
    this.hertz = hertz;
  }

  synchronized void onSamples(Bed bed, byte[] payload, byte[] envelope) throws ParseException {
    if (firstArrivalNanos == null) {
      firstArrivalNanos = System.nanoTime();
    }
    Deque<Received> kept = requireNonNull(messages.get(bed));
    kept.addLast(new Received(payload, envelope, kept.isEmpty() ? 0 : kept.getLast().end()));
    if (kept.size() > MESSAGES_KEPT) {
      kept.removeFirst();
    }
  }

  synchronized void onResults(List<WindowResult> verified, long auditRecords) {
    verified.forEach(results::addFirst);
    while (results.size() > RESULTS_KEPT) {
      results.removeLast();
    }
    this.auditRecords = auditRecords;
  }

  /** Keeps the first, from which any others follow. */
  synchronized void onViolation(ViolationException cause) {
    if (violation == null) {
      violation = String.valueOf(cause.getMessage());
      System.out.println("FAILED: " + violation);
    }
  }

  synchronized Snapshot snapshot() {
    Map<Bed, List<Received>> copy = new LinkedHashMap<>();
    messages.forEach((bed, kept) -> copy.put(bed, List.copyOf(kept)));
    return new Snapshot(
        copy,
        hertz,
        firstArrivalNanos == null ? 0 : (System.nanoTime() - firstArrivalNanos) / 1e9,
        List.copyOf(results),
        auditRecords,
        Optional.ofNullable(violation));
  }
}

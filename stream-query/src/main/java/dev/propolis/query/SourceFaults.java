package dev.propolis.query;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one source has sent that did not count.
 *
 * @param source its principal, with its stream if the query has several
 * @param lateEvents those that came after its own watermark had passed the end of their window
 * @param futureEvents those dated more than two minutes after they were sent
 * @param outOfRangeEvents those with a value that its column's declared type does not hold
 * @param unusableBatches those whose columns or times do not suit the query. Each also leaves a gap
 * @param otherMessages those on the stream's topics that are neither JSON nor batches, are above
 *     256 KiB, or come from a client that did not yet know of the query
 */
public record SourceFaults(
    String source,
    long lateEvents,
    long futureEvents,
    long outOfRangeEvents,
    long unusableBatches,
    long otherMessages) {
  /** Returns the source and each cause, in words. */
  @Override
  public String toString() {
    return Stream.of(
            describe(lateEvents, "late event", "late events"),
            describe(futureEvents, "event dated in the future", "events dated in the future"),
            describe(
                outOfRangeEvents,
                "event with a value out of range",
                "events with values out of range"),
            describe(
                unusableBatches,
                "batch whose columns or times do not suit the query",
                "batches whose columns or times do not suit the query"),
            describe(otherMessages, "message that cannot be read", "messages that cannot be read"))
        .flatMap(Optional::stream)
        .collect(Collectors.joining(", ", source + ": ", ""));
  }

  private static Optional<String> describe(long count, String one, String several) {
    return count == 0 ? Optional.empty() : Optional.of(count + " " + (count == 1 ? one : several));
  }
}

package dev.propolis.client.internal.queries;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.ClientQueries;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection's part in the streams that have one filter. Not thread-safe. */
final class Source {
  /**
   * With a time column, the TA holds a heartbeat back by 5 seconds and by the age that the source's
   * events have had, which is at most 20. Only it knows that age, so a few heartbeats try.
   */
  private static final List<Long> TIME_COLUMN_DELAYS =
      List.of(5500L, 7000L, 10_000L, 15_000L, 25_500L);

  /** The server can take this long to sign that a source has left. */
  private static final long MEMBERSHIP_DELAY = 60_000;

  final TopicFilter filter;
  List<ClientQueries.Input> readers = List.of();
  @Nullable Run run;

  /** That of its last message, heartbeats aside. */
  @Nullable String topic;

  long lastEventAt;

  /** No heartbeat leaves before this. */
  long quietUntil;

  /** When it is forgotten, once the server has stopped listing it. */
  long endsAt = Long.MAX_VALUE;

  /** A fleet's heartbeats must not all come in the same millisecond. */
  private final long jitter = ThreadLocalRandom.current().nextLong(10, 250);

  private final long idleOffset = ThreadLocalRandom.current().nextLong(Integer.MAX_VALUE);

  Source(TopicFilter filter) {
    this.filter = filter;
  }

  /** The windows that it is still a member of need its messages numbered to their end. */
  void onUnlisted(long now) {
    endsAt =
        Math.min(
            endsAt,
            now
                + MEMBERSHIP_DELAY
                + readers.stream()
                    .mapToLong(reader -> 2 * reader.size() + reader.lateness())
                    .max()
                    .orElse(0));
  }

  boolean isTimedByMessages() {
    return readers.stream().noneMatch(ClientQueries.Input::hasTimeColumn);
  }

  long lateness() {
    return readers.stream().mapToLong(ClientQueries.Input::lateness).max().orElse(0);
  }

  /** Any message after a window's end does a heartbeat's work. */
  long heartbeatDueAt() {
    Run current = run;
    return current == null || !current.hasBegun()
        ? quietUntil
        : Math.max(
            quietUntil,
            jitter
                + readers.stream()
                    .mapToLong(reader -> nextEnd(reader, current.madeAt()))
                    .min()
                    .orElseThrow());
  }

  /** Returns the windows that hold its events, and that its last message has not passed. */
  Optional<OpenWindows> openWindows() {
    Run current = run;
    if (current == null || lastEventAt == 0) {
      return Optional.empty();
    }
    return readers.stream()
        .filter(reader -> reader.size() > 0 && lastEnd(reader) > current.madeAt())
        .map(
            reader ->
                new OpenWindows(Set.of(filter), nextEnd(reader, current.madeAt()), lastEventAt))
        .reduce(OpenWindows::and);
  }

  /** Returns a topic for heartbeats, if the grant has one. */
  Optional<String> heartbeatTopic(Policy policy) {
    Stream<String> granted =
        policy.allowed().stream()
            .filter(rule -> rule.action() == Action.PUBLISH)
            .flatMap(rule -> rule.filter().intersection(filter).stream())
            .map(both -> both.toString().replace('+', '_').replace('#', '_'));
    return Stream.concat(Stream.ofNullable(topic), granted)
        .filter(
            each ->
                policy.allows(Action.PUBLISH, each)
                    && policy.levelOf(each) == ProtectionLevel.SEALED)
        .findFirst();
  }

  private long lastEnd(ClientQueries.Input reader) {
    return lastEventAt
        - lastEventAt % reader.period()
        + reader.size()
        + reader.lateness()
        + (reader.hasTimeColumn() ? Collections.max(TIME_COLUMN_DELAYS) : 0);
  }

  private long nextEnd(ClientQueries.Input reader, long after) {
    long offset = reader.size() > 0 ? reader.size() + reader.lateness() : idleOffset;
    return delaysOf(reader).stream()
        .mapToLong(
            delay ->
                after + reader.period() - Math.floorMod(after - offset - delay, reader.period()))
        .min()
        .orElseThrow();
  }

  private static List<Long> delaysOf(ClientQueries.Input reader) {
    // Beyond a period, the next window's heartbeats serve.
    return reader.hasTimeColumn()
        ? TIME_COLUMN_DELAYS.stream()
            .filter(delay -> delay - TIME_COLUMN_DELAYS.get(0) < reader.period())
            .toList()
        : List.of(0L);
  }
}

package dev.propolis.client.internal.queries;

import dev.propolis.client.Message;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.ObjectType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a connection's ordinary messages their places in the streams of which its client is a
 * source, and says when a heartbeat is due. It calls nothing that can call it back.
 *
 * <p>A client has one run at a time on a filter. So a connection that has not published on one
 * speaks for it only while nothing suggests that batches, or another connection, will.
 */
public final class Sources {
  /** Gives a program time to publish, or to start a source of batches, after it has connected. */
  private static final long FIRST_HEARTBEAT = 2000;

  private static final long LEAST_INTERVAL = 500;

  /** After this a run's first message leaves without the server's answer. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  private final RunRecords records;
  private final LongSupplier clock;
  private final Executor afterLongestWait;
  private final Map<TopicFilter, Source> byFilter = new LinkedHashMap<>();
  private final TopicNotes notes = new TopicNotes();
  private final Set<String> batchTopics = new HashSet<>();
  private boolean standingIn;
  private boolean mayBeatUnasked = true;
  private boolean stopped;

  /** {@code clock} gives the server's time in milliseconds. */
  public Sources(TokenSource server, LongSupplier clock) {
    this(server, clock, Threads.after(LONGEST_WAIT));
  }

  public Sources(TokenSource server, LongSupplier clock, Executor afterLongestWait) {
    records = new RunRecords(server);
    this.clock = clock;
    this.afterLongestWait = afterLongestWait;
  }

  /** See {@link RunRecords#waitFor}. */
  public void waitFor(Supplier<CompletableFuture<Void>> standIns) {
    records.waitFor(standIns);
  }

  /** Whether the client is a source of any query. */
  public synchronized boolean hasStreams() {
    return !byFilter.isEmpty();
  }

  /**
   * Starts the runs that a sealed message needs. Returns what it must wait for, briefly, or null.
   */
  public synchronized @Nullable CompletableFuture<?> prepare(Message message, byte[] payload) {
    if (sourcesOf(message.topic()).isEmpty()) {
      return null;
    } else if (ObjectType.BATCH.starts(payload)) {
      var unused = giveWayToBatches(message.topic());
      return null;
    }
    // What cannot be an event must not break the run of a sender elsewhere.
    if (!reachesQueries(message, payload) || !mayBeJson(payload)) {
      return null;
    }
    // Already now, or news of another connection could end the run before the message is placed.
    sourcesOf(message.topic()).forEach(source -> source.topic = message.topic());
    return start(message.topic());
  }

  /** Numbers a sealed message as it leaves. Returns null if no query of ours reads it. */
  public synchronized @Nullable Placement place(Message message, Content content, long now) {
    if (!reachesQueries(message, content.payload()) || ObjectType.BATCH.starts(content.payload())) {
      return null;
    }
    String topic = message.topic();
    List<StreamPosition> positions = new ArrayList<>();
    for (Source source : sourcesOf(topic)) {
      if (source.run != null) {
        positions.add(source.run.next(now, /* heartbeat= */ false, /* stops= */ false));
        source.topic = topic;
        source.lastEventAt = source.run.madeAt();
      }
    }
    Placement placement =
        positions.isEmpty() ? null : new Placement(positions, notes.roomFor(topic, content.size()));
    if (mayBeJson(content.payload())) {
      notes.onSent(topic, now);
    }
    return placement;
  }

  /** As {@link #place}. One that {@code stops} is the last of the runs that it is in. */
  public synchronized @Nullable Placement placeHeartbeat(String topic, long now, boolean stops) {
    List<StreamPosition> positions = new ArrayList<>();
    for (Source source : sourcesOf(topic)) {
      if (source.run != null) {
        positions.add(source.run.next(now, /* heartbeat= */ true, stops));
      }
    }
    return positions.isEmpty() ? null : new Placement(positions, 0);
  }

  /**
   * Leaves the streams of this topic to batches. Completes once the server knows where we stopped.
   */
  public synchronized CompletableFuture<?> giveWayToBatches(String topic) {
    List<Source> concerned = sourcesOf(topic);
    batchTopics.add(topic);
    mayBeatUnasked = false;
    return end(concerned);
  }

  public synchronized void onBatchesStopped(String topic) {
    batchTopics.remove(topic);
  }

  /** Says, before it connects, that this connection is only for {@link #standInFor}. */
  public synchronized void standIn() {
    standingIn = true;
    mayBeatUnasked = false;
  }

  public synchronized boolean isStandingIn() {
    return standingIn;
  }

  /**
   * Follows on from a connection that has left with windows open, unless another has done so and is
   * still there. Once this completes, the heartbeat with which we stop passes their ends.
   */
  public synchronized CompletableFuture<?> standInFor(OpenWindows open) {
    return CompletableFuture.allOf(
        byFilter.values().stream()
            .filter(source -> open.filters().contains(source.filter))
            .map(
                source ->
                    Run.afterStop(source.filter, records)
                        .thenAccept(
                            run -> run.ifPresent(begun -> onStandingIn(source, begun, open))))
            .toArray(CompletableFuture<?>[]::new));
  }

  private synchronized void onStandingIn(Source source, Run run, OpenWindows open) {
    source.run = run;
    source.lastEventAt = open.lastEventAt();
  }

  public synchronized Optional<OpenWindows> openWindows() {
    return byFilter.values().stream()
        .flatMap(source -> source.openWindows().stream())
        .reduce(OpenWindows::and);
  }

  /**
   * Starts no further run, and returns the topics for the last heartbeats of those that have begun.
   */
  public synchronized List<String> stop(Policy policy) {
    stopped = true;
    records.close();
    List<String> topics = new ArrayList<>();
    for (Source source : byFilter.values()) {
      if (source.run != null
          && (source.run.hasBegun() || standingIn)
          && topics.stream().noneMatch(source.filter::matches)) {
        source.heartbeatTopic(policy).ifPresent(topics::add);
      }
    }
    return topics;
  }

  /** Tells the server where each run has stopped. It never fails. */
  public synchronized CompletableFuture<?> recordStops() {
    return CompletableFuture.allOf(
        byFilter.values().stream()
            .flatMap(
                source ->
                    Stream.ofNullable(source.run).map(run -> run.recordStop(source.lateness())))
            .toArray(CompletableFuture<?>[]::new));
  }

  synchronized void adopt(List<ClientQueries.Input> streams) {
    long now = clock.getAsLong();
    Map<TopicFilter, List<ClientQueries.Input>> listed =
        streams.stream().collect(Collectors.groupingBy(ClientQueries.Input::filter));
    byFilter.values().stream()
        .filter(source -> !listed.containsKey(source.filter))
        .forEach(source -> source.onUnlisted(now));
    listed.forEach(
        (filter, readers) -> {
          Source source = byFilter.computeIfAbsent(filter, Source::new);
          if (source.readers.isEmpty()) {
            source.quietUntil = now + FIRST_HEARTBEAT;
          }
          source.readers = readers;
          source.endsAt = Long.MAX_VALUE;
        });
  }

  /** The client has another connection, which may be the one that publishes. */
  public synchronized void onShared() {
    mayBeatUnasked = false;

    var unused = end(byFilter.values().stream().filter(source -> source.topic == null).toList());
  }

  /**
   * A subscriber must not vouch for its client, whose publishes on another connection the host
   * could then drop.
   */
  public void onSubscribing() {
    onShared();
  }

  synchronized boolean hasStopped() {
    return stopped;
  }

  /** Returns when a heartbeat is next due, or {@code Long.MAX_VALUE}. */
  synchronized long nextHeartbeatAt() {
    return byFilter.values().stream()
        .filter(this::beats)
        .mapToLong(Source::heartbeatDueAt)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Returns the topics on which a heartbeat is due now. */
  public synchronized List<String> takeDueHeartbeats(Policy policy) {
    long now = clock.getAsLong();
    List<Source> ended = byFilter.values().stream().filter(source -> source.endsAt <= now).toList();
    var unused = end(ended);
    ended.forEach(source -> byFilter.remove(source.filter));

    List<String> topics = new ArrayList<>();
    for (Source source : byFilter.values()) {
      if (beats(source) && source.heartbeatDueAt() <= now) {
        source.quietUntil = now + LEAST_INTERVAL;
        source
            .heartbeatTopic(policy)
            .filter(
                topic -> start(topic) == null && topics.stream().noneMatch(source.filter::matches))
            .ifPresent(topics::add);
      }
    }
    return topics;
  }

  /**
   * Batches may bring old events for a stream with a time column, which a heartbeat would make
   * late.
   */
  private boolean beats(Source source) {
    return !stopped
        && !takesBatches(source)
        && (source.topic != null || (mayBeatUnasked && source.isTimedByMessages()));
  }

  private @Nullable CompletableFuture<?> start(String topic) {
    CompletableFuture<?> awaited = null;
    for (Source source : sourcesOf(topic)) {
      if (source.run == null && !stopped) {
        source.run =
            Run.start(source.filter, records, notes.horizonOf(source.filter), afterLongestWait);
      }
      if (source.run != null && !source.run.ready().isDone()) {
        awaited = source.run.ready();
      }
    }
    return awaited;
  }

  private static CompletableFuture<?> end(List<Source> sources) {
    List<CompletableFuture<?>> recorded = new ArrayList<>();
    for (Source source : sources) {
      if (source.run != null) {
        recorded.add(source.run.recordStop(source.lateness()));
      }
      source.run = null;
      source.topic = null;
    }
    return CompletableFuture.allOf(recorded.toArray(CompletableFuture<?>[]::new));
  }

  /**
   * Returns as many of those that take the topic's ordinary messages as one message has room for.
   */
  private List<Source> sourcesOf(String topic) {
    List<Source> matching = new ArrayList<>();
    int size = 0;
    for (Source source : byFilter.values()) {
      if (source.filter.matches(topic) && !takesBatches(source)) {
        size += StreamPosition.greatestSize(source.filter.toString());
        if (size <= Content.MAX_POSITIONS_SIZE) {
          matching.add(source);
        }
      }
    }
    return matching;
  }

  private boolean takesBatches(Source source) {
    return !batchTopics.isEmpty() && batchTopics.stream().anyMatch(source.filter::matches);
  }

  /** A number that no query gets to see would be a gap. */
  private static boolean reachesQueries(Message message, byte[] payload) {
    return payload.length <= Content.MAX_QUERIED_PAYLOAD_SIZE
        && !(message.retain() && payload.length == 0);
  }

  private static boolean mayBeJson(byte[] payload) {
    for (byte next : payload) {
      // White space, or a byte order mark.
      if (next > ' '
          || (next < 0 && next != (byte) 0xEF && next != (byte) 0xBB && next != (byte) 0xBF)) {
        return next == '{' || next == '[';
      }
    }
    return false;
  }
}

package dev.propolis.client.stream;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a stream's events to a sealed topic in batches, with the watermarks that let queries close
 * their windows. It is thread-safe. Nothing is sent on a topic that is not sealed. A client has one
 * source for each stream at a time.
 *
 * <p>While a source that timestamps its events live has none, it sends heartbeats, so that it holds
 * no window up. The authorization server keeps the place at which it was closed, and the client's
 * next source goes on from there without a gap.
 *
 * <p>Methods throw {@link PropolisException}. A batch that cannot be published is lost, the next
 * call says so, and queries report the windows that it may have touched. The source can go on after
 * that.
 */
public final class StreamSource implements AutoCloseable {
  private static final int MAX_UNACKNOWLEDGED = 16;
  private static final Duration HEARTBEAT = Duration.ofSeconds(2);
  private static final int HEARTBEATS_BETWEEN_QUESTIONS = 5;
  private static final Duration RECHECK = Duration.ofMillis(50);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

  /** What the application says of the client's past. */
  enum Claim {
    NOTHING,
    NO_PAST,
    SOME_PAST
  }

  private final Outlet outlet;
  private final BatchWriter writer;
  private final Pace pace;
  private final Claim claim;
  private final Duration linger;
  private final Deque<CompletableFuture<Void>> unacknowledged = new ArrayDeque<>();
  private CompletableFuture<SourceHistory> history;
  private boolean hasSent;
  private int heartbeats;
  private boolean lingering;
  private boolean closed;

  /** Sets a source up. The columns' names and types must be those of the query's stream. */
  public static final class Builder {
    private final PropolisClient client;
    private final String topic;
    private final List<Column> columns = new ArrayList<>();
    private String timeColumn = "";
    private Duration lateness = Duration.ZERO;
    private Duration linger = Duration.ofSeconds(1);
    private Claim claim = Claim.NOTHING;

    private Builder(PropolisClient client, String topic) {
      this.client = client;
      this.topic = topic;
    }

    /** Adds the column that holds each event's time. */
    public Builder timeColumn(String name) {
      timeColumn = name;
      return column(name, ColumnType.TIMESTAMP);
    }

    /** Adds a column. */
    public Builder column(String name, ColumnType type) {
      columns.add(valid(() -> new Column(name, type)));
      return this;
    }

    /**
     * Sets how far an event may lie behind the latest so far and still count. A query's own
     * lateness applies if that is longer.
     */
    public Builder lateness(Duration lateness) {
      this.lateness = lateness;
      return this;
    }

    /** Sets how long an event waits for its batch to fill. Default: one second. */
    public Builder linger(Duration linger) {
      this.linger = linger;
      return this;
    }

    /**
     * States that this client has never sent an event of this stream. It counts only where the
     * authorization server cannot tell, as for a client that is older than its records.
     */
    public Builder withoutPast() {
      claim = Claim.NO_PAST;
      return this;
    }

    /**
     * States that this client has sent events which the authorization server has no record of. The
     * windows up to its first event then count as lacking some.
     */
    public Builder withPast() {
      claim = Claim.SOME_PAST;
      return this;
    }

    /** Returns the source. The client must be connected by the time that it sends. */
    public StreamSource build() {
      StreamSource source =
          new StreamSource(
              new ClientOutlet(client, topic),
              valid(() -> new BatchWriter(columns, timeColumn, lateness, BatchWriter.Past.UNKNOWN)),
              lateness,
              linger,
              claim);
      source.planHeartbeat();
      return source;
    }

    private static <T> T valid(Supplier<T> making) {
      try {
        return making.get();
      } catch (IllegalArgumentException e) {
        throw invalid(e);
      }
    }
  }

  StreamSource(Outlet outlet, BatchWriter writer, Duration lateness, Duration linger, Claim claim) {
    this.outlet = outlet;
    this.writer = writer;
    this.linger = linger;
    this.claim = claim;
    pace = new Pace(lateness.toMillis());
    history = outlet.start();
  }

  /** Returns a builder with no columns. */
  public static Builder builder(PropolisClient client, String topic) {
    return new Builder(client, topic);
  }

  /**
   * Adds an event, and blocks while the broker is 16 batches behind. If this throws, the event was
   * not added.
   *
   * @param values one for each column, in their order: a {@code String} for a text, an {@code
   *     Integer}, {@code Long} or {@code BigDecimal} for a number, an {@code Instant} for a time, a
   *     {@code Double} or a {@code Boolean} for those types, and null for NULL
   */
  public synchronized void add(@Nullable Object... values) {
    makeRoom();
    try {
      writer.add(values);
    } catch (FormatException e) {
      throw invalid(e);
    }
    sendWhenDue();
  }

  /**
   * Says that the time has come, though there is no event. A live source need not, but its windows
   * close a few seconds sooner if it does.
   */
  public synchronized void advanceTo(Instant time) {
    makeRoom();
    try {
      writer.advanceTo(time.toEpochMilli());
    } catch (FormatException | ArithmeticException e) {
      throw invalid(e);
    }
    sendWhenDue();
  }

  /**
   * Returns how many events came later than the lateness allows. A query drops those whose window
   * had ended by then, and counts them in its result.
   */
  public synchronized long lateEvents() {
    return writer.lateEvents();
  }

  /** Sends what waits, and returns once the broker has acknowledged every batch. */
  public synchronized void flush() {
    sendNews();
    awaitAllBut(0);
  }

  /**
   * Ends the source, which closes every window that has begun. In later windows the client is
   * absent until it starts another source.
   */
  public synchronized void finish() {
    makeRoom();
    send(writer::finish);
    closed = true;
    try {
      awaitAllBut(0);
    } finally {
      recordStop();
    }
  }

  /** Flushes and stops. Queries go on waiting for this client, which can start another source. */
  @Override
  public synchronized void close() {
    boolean wasOpen = !closed;
    closed = true;
    flush();
    if (wasOpen && !outlet.isClosed()) {
      // The server will have the start, and would take a run without a stop for a crash.
      awaitBriefly(history);
      if (mayBegin()) {
        stop();
      }
    }
  }

  /** All events have arrived, so a failure here costs at most a gap before the next source. */
  private void stop() {
    if (hasSent) {
      awaitBriefly(outlet.publish(writer.stop(outlet.now())));
      recordStop();
      return;
    }
    SourceHistory before = history.join();
    if (before.past() == SourceHistory.Past.NONE) {
      awaitBriefly(outlet.stop(SourcePosition.BEFORE_ALL));
    }
    before.position().ifPresent(position -> awaitBriefly(outlet.stop(position)));
  }

  private void recordStop() {
    awaitBriefly(outlet.stop(writer.position()));
  }

  private static void awaitBriefly(CompletableFuture<?> step) {
    step.handle((done, failure) -> true)
        .completeOnTimeout(false, TIME_TO_STOP.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void planHeartbeat() {
    Threads.after(HEARTBEAT)
        .execute(
            () -> {
              if (beat()) {
                planHeartbeat();
              }
            });
  }

  /** Returns whether the source goes on. */
  synchronized boolean beat() {
    if (closed || outlet.isClosed()) {
      return false;
    }
    if (pace.isUnknown() && mayBegin() && heartbeats++ % HEARTBEATS_BETWEEN_QUESTIONS == 0) {
      var unused = outlet.areQueriesLive().thenAccept(this::onQueriesLive);
    }
    // Heartbeats must not pile up while the broker is away.
    boolean idle =
        !writer.hasNews()
            && mayBegin()
            && unacknowledged.stream().allMatch(CompletableFuture::isDone);
    OptionalLong time = idle ? pace.timeAt(outlet.now()) : OptionalLong.empty();
    if (time.isPresent()) {
      unacknowledged.removeIf(batch -> !batch.isCompletedExceptionally());
      advance(time.getAsLong());
      if (writer.hasNews() && unacknowledged.size() < MAX_UNACKNOWLEDGED) {
        publish(writer::take);
      }
    }
    return true;
  }

  private synchronized void onQueriesLive(boolean live) {
    if (live && pace.isUnknown() && mayBegin()) {
      history
          .join()
          .position()
          .ifPresent(stopped -> pace.onStart(stopped.watermark(), outlet.now()));
      pace.onQueriesLive();
    }
  }

  private void advance(long time) {
    try {
      writer.advanceTo(time);
    } catch (FormatException e) {
      throw invalid(e);
    }
  }

  private void makeRoom() {
    if (closed) {
      throw new PropolisException(PropolisException.Kind.INVALID, "the source is closed", null);
    }
    if (!hasSent && (writer.isFull() || history.isCompletedExceptionally())) {
      awaitHistory();
      sendNews();
    }
    awaitAllBut(MAX_UNACKNOWLEDGED - 1);
  }

  private void sendWhenDue() {
    if (writer.isFull() && mayBegin()) {
      sendNews();
    } else if (!lingering) {
      sendWhenLingered();
    }
  }

  private void sendWhenLingered() {
    lingering = true;
    Threads.after(history.isDone() ? linger : Collections.max(List.of(linger, RECHECK)))
        .execute(this::onLingered);
  }

  private synchronized void onLingered() {
    lingering = false;
    if (mayBegin()) {
      sendNews();
    } else if (!closed && !history.isDone()) {
      sendWhenLingered();
    }
  }

  private boolean mayBegin() {
    return history.isDone() && !history.isCompletedExceptionally();
  }

  private void sendNews() {
    if (writer.hasNews()) {
      send(writer::take);
    }
  }

  private void send(LongFunction<byte[]> batchAt) {
    if (!hasSent) {
      awaitHistory();
    }
    writer.oldestTime().ifPresent(oldest -> pace.onBatch(oldest, outlet.now()));
    publish(batchAt);
  }

  private void publish(LongFunction<byte[]> batchAt) {
    if (!hasSent) {
      begin(history.join());
      hasSent = true;
    }
    unacknowledged.add(outlet.publish(batchAt.apply(outlet.now())));
  }

  /** After a refusal the events stay, and the next call asks again. */
  private void awaitHistory() {
    history = history.isCompletedExceptionally() ? outlet.start() : history;
    await(history);
  }

  private void begin(SourceHistory before) {
    boolean hasNoPast =
        switch (before.past()) {
          case NONE -> claim != Claim.SOME_PAST;
          case UNRECORDED -> claim == Claim.NO_PAST;
          case UNFINISHED -> claim == Claim.NO_PAST && before.unread();
          case STOPPED ->
              before.unread()
                  && claim != Claim.SOME_PAST
                  && startsOver(before.position().orElseThrow());
        };
    if (hasNoPast) {
      writer.startAfter(BatchWriter.Past.NONE);
    } else {
      before.position().ifPresent(writer::startAfter);
    }
  }

  /** Events that are sent again, for a query that has been deployed since, are a new beginning. */
  private boolean startsOver(SourcePosition stopped) {
    return stopped.ended() || writer.oldestTime().orElse(Long.MAX_VALUE) <= stopped.watermark();
  }

  private void awaitAllBut(int count) {
    while (!unacknowledged.isEmpty()
        && (unacknowledged.size() > count || unacknowledged.element().isDone())) {
      CompletableFuture<Void> oldest = unacknowledged.element();
      long since = outlet.now();
      try {
        await(oldest);
      } finally {
        pace.onWaited(since, outlet.now());
        if (oldest.isDone()) {
          var unused = unacknowledged.remove();
        }
      }
    }
  }

  private static void await(CompletableFuture<?> step) {
    try {
      step.get();
    } catch (ExecutionException e) {
      throw Failures.translate(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new PropolisException(
          PropolisException.Kind.INTERRUPTED,
          "interrupted while waiting; the batches still go out",
          e);
    }
  }

  private static PropolisException invalid(Exception cause) {
    return new PropolisException(
        PropolisException.Kind.INVALID, String.valueOf(cause.getMessage()), null);
  }
}

package dev.propolis.client.stream;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.Failures;
import dev.propolis.client.internal.Threads;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Sends a stream's events to a sealed topic in batches, with the watermarks that let queries close
 * their windows. It is thread-safe. Nothing is sent on a topic that is not sealed. A client has one
 * source for each stream at a time.
 *
 * <p>Methods throw {@link PropolisException}. A batch that cannot be published is lost, the next
 * call says so, and queries report the windows that it may have touched. The source can go on after
 * that.
 */
public final class StreamSource implements AutoCloseable {
  private static final int MAX_UNACKNOWLEDGED = 16;

  private final Function<byte[], CompletableFuture<Void>> publisher;
  private final BatchWriter writer;
  private final Duration linger;
  private final Deque<CompletableFuture<Void>> unacknowledged = new ArrayDeque<>();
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
    private BatchWriter.Past past = BatchWriter.Past.UNKNOWN;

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
     * Sets how far an event may lie behind the latest so far and still count. Default: not at all.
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
     * States that this client has never sent an event of this stream. Otherwise it may have, before
     * a restart, and so the windows up to its first event count as lacking some of its events.
     */
    public Builder withoutPast() {
      past = BatchWriter.Past.NONE;
      return this;
    }

    /** Returns the source. The client must be connected by the time that it sends. */
    public StreamSource build() {
      Message.Builder message = Message.builder(topic).sealedOnly();
      return new StreamSource(
          batch -> client.async().publish(message.payload(batch).build()),
          valid(() -> new BatchWriter(columns, timeColumn, lateness, past)),
          linger);
    }

    private static <T> T valid(Supplier<T> making) {
      try {
        return making.get();
      } catch (IllegalArgumentException e) {
        throw invalid(e);
      }
    }
  }

  StreamSource(
      Function<byte[], CompletableFuture<Void>> publisher, BatchWriter writer, Duration linger) {
    this.publisher = publisher;
    this.writer = writer;
    this.linger = linger;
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
   *     Integer}, {@code Long} or {@code BigDecimal} for a number, and an {@code Instant} for a
   *     time
   */
  public synchronized void add(Object... values) {
    makeRoom();
    try {
      writer.add(values);
    } catch (FormatException e) {
      throw invalid(e);
    }
    sendWhenDue();
  }

  /**
   * Says that the time has come, though there is no event. An idle source holds windows open
   * without it.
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

  /** Returns how many events came later than the lateness allows. Queries count and drop those. */
  public synchronized long lateEvents() {
    return writer.lateEvents();
  }

  /** Sends what waits, and returns once the broker has acknowledged every batch. */
  public synchronized void flush() {
    sendNews();
    awaitAllBut(0);
  }

  /** Ends the source for good: queries that are running take no further event from this client. */
  public synchronized void finish() {
    makeRoom();
    closed = true;
    unacknowledged.add(publisher.apply(writer.finish()));
    awaitAllBut(0);
  }

  /** Flushes and stops. Queries go on waiting for this client, which can start another source. */
  @Override
  public synchronized void close() {
    closed = true;
    flush();
  }

  private void makeRoom() {
    if (closed) {
      throw new PropolisException(PropolisException.Kind.INVALID, "the source is closed", null);
    }
    awaitAllBut(MAX_UNACKNOWLEDGED - 1);
  }

  private void sendWhenDue() {
    if (writer.isFull()) {
      sendNews();
    } else if (!lingering) {
      lingering = true;
      Threads.after(linger).execute(this::onLingered);
    }
  }

  private synchronized void onLingered() {
    lingering = false;
    sendNews();
  }

  private void sendNews() {
    if (writer.hasNews()) {
      unacknowledged.add(publisher.apply(writer.take()));
    }
  }

  private void awaitAllBut(int count) {
    while (!unacknowledged.isEmpty()
        && (unacknowledged.size() > count || unacknowledged.element().isDone())) {
      try {
        unacknowledged.element().get();
        var unused = unacknowledged.remove();
      } catch (ExecutionException e) {
        var unused = unacknowledged.remove();
        throw Failures.translate(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new PropolisException(
            PropolisException.Kind.INTERRUPTED,
            "interrupted while waiting; the batches still go out",
            e);
      }
    }
  }

  private static PropolisException invalid(Exception cause) {
    return new PropolisException(
        PropolisException.Kind.INVALID, String.valueOf(cause.getMessage()), null);
  }
}

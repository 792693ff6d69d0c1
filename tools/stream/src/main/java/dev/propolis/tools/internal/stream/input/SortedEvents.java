package dev.propolis.tools.internal.stream.input;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * All of a file's events in the order of their times, so that its row order matters only among
 * events of one time. What does not fit the memory waits in temporary files, which have no name and
 * so cannot be left behind.
 */
public final class SortedEvents implements Events {
  private static final int VALUES_IN_MEMORY = 1 << 20;
  private static final int MOST_MERGED = 64;

  @SuppressWarnings("ArrayRecordComponent") // It only carries the event to the merge.
  private record Head(@Nullable Object[] event, Events rest, int run) {}

  private final List<Column> columns;
  private final Comparator<@Nullable Object[]> byTime;

  /** A run at each level is made of {@link #MOST_MERGED} at the level before. */
  private final List<List<Events>> levels = new ArrayList<>();

  private final Events merged;

  /** Reads {@code file} to its end. Events without a time keep their order. */
  public SortedEvents(Events file, StreamDeclaration stream) throws IOException, CommandException {
    this(file, stream, VALUES_IN_MEMORY / stream.columns().size());
  }

  SortedEvents(Events file, StreamDeclaration stream, int eventsInMemory)
      throws IOException, CommandException {
    columns = stream.columns();
    int timeIndex = stream.timeIndex();
    byTime =
        Comparator.comparing(
            event -> timeIndex < 0 ? Instant.EPOCH : (Instant) requireNonNull(event[timeIndex]));
    List<@Nullable Object[]> held = new ArrayList<>();
    try {
      for (@Nullable Object[] event = file.next(); event != null; event = file.next()) {
        held.add(event);
        if (held.size() == eventsInMemory) {
          spill(sorted(held), 0);
          held.clear();
        }
      }
      List<Events> oldestFirst = new ArrayList<>();
      levels.forEach(level -> oldestFirst.addAll(0, level));
      oldestFirst.add(sorted(held));
      merged = merge(oldestFirst);
    } catch (IOException | CommandException e) {
      close();
      throw e;
    }
  }

  @Override
  public @Nullable Object @Nullable [] next() throws IOException, CommandException {
    return merged.next();
  }

  @Override
  public void close() throws IOException {
    for (List<Events> level : levels) {
      closeAll(level);
    }
  }

  private Events sorted(List<@Nullable Object[]> events) {
    events.sort(byTime);
    Iterator<@Nullable Object[]> all = events.iterator();
    return () -> all.hasNext() ? all.next() : null;
  }

  private Events merge(List<Events> runs) throws IOException, CommandException {
    Queue<Head> heads =
        new PriorityQueue<>(Comparator.comparing(Head::event, byTime).thenComparingInt(Head::run));
    for (int run = 0; run < runs.size(); run++) {
      advance(runs.get(run), run, heads);
    }
    return () -> {
      Head first = heads.poll();
      if (first == null) {
        return null;
      }
      advance(first.rest, first.run, heads);
      return first.event;
    };
  }

  private static void advance(Events rest, int run, Queue<Head> heads)
      throws IOException, CommandException {
    @Nullable Object[] event = rest.next();
    if (event != null) {
      heads.add(new Head(event, rest, run));
    }
  }

  private void spill(Events events, int level) throws IOException, CommandException {
    if (level == levels.size()) {
      levels.add(new ArrayList<>());
    }
    List<Events> runs = levels.get(level);
    Spill run = new Spill(columns);
    runs.add(run);
    run.fill(events);
    if (runs.size() == MOST_MERGED) {
      spill(merge(runs), level + 1);
      closeAll(runs);
    }
  }

  private static void closeAll(List<Events> runs) throws IOException {
    for (Events run : runs) {
      run.close();
    }
    runs.clear();
  }

  private static final class Spill implements Events {
    private final List<Column> columns;
    private final SeekableByteChannel file;
    private final DataInputStream input;
    private long left;

    Spill(List<Column> columns) throws IOException {
      this.columns = columns;
      file =
          Files.newByteChannel(
              Files.createTempFile("propolis-sort-", ""),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      input = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file)));
    }

    void fill(Events events) throws IOException, CommandException {
      DataOutputStream output =
          new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
      for (@Nullable Object[] event = events.next(); event != null; event = events.next(), left++) {
        for (Object value : event) {
          output.writeBoolean(value == null);
          if (value instanceof Double number) {
            output.writeDouble(number);
          } else if (value instanceof Boolean truth) {
            output.writeBoolean(truth);
          } else if (value instanceof String text) {
            output.writeUTF(text);
          } else if (value instanceof Instant time) {
            output.writeLong(time.toEpochMilli());
          } else if (value != null) {
            output.writeLong(
                value instanceof BigDecimal number
                    ? number.unscaledValue().longValueExact()
                    : ((Number) value).longValue());
          }
        }
      }
      output.flush();
      file.position(0);
    }

    @Override
    public @Nullable Object @Nullable [] next() throws IOException {
      if (left == 0) {
        return null;
      }
      left--;
      @Nullable Object[] event = new Object[columns.size()];
      for (int i = 0; i < event.length; i++) {
        if (input.readBoolean()) {
          continue;
        }
        ColumnType type = columns.get(i).type();
        event[i] =
            switch (type.kind()) {
              case INT -> Integer.valueOf((int) input.readLong());
              case BIGINT -> Long.valueOf(input.readLong());
              case DECIMAL -> BigDecimal.valueOf(input.readLong(), type.scale());
              case TIMESTAMP -> Instant.ofEpochMilli(input.readLong());
              case VARCHAR -> input.readUTF();
              case DOUBLE -> Double.valueOf(input.readDouble());
              case BOOLEAN -> Boolean.valueOf(input.readBoolean());
            };
      }
      return event;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}

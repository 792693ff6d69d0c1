package dev.propolis.tools.internal.stream;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.LocalRun;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.Events;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A file as one source of a local run. */
final class FileSource {
  private final String principal;
  private final String topic;
  private final Events events;
  private final BatchWriter writer;
  private final BatchCuts cuts;

  private final boolean isDated;

  /** {@code stream} has a time column, even if the query declares none. */
  FileSource(
      String principal, Query query, Program program, StreamDeclaration stream, Events events) {
    this.principal = principal;
    this.events = events;
    topic = stream.topic().replace("+", "file").replace("#", "file");
    writer =
        new BatchWriter(
            stream.columns(), stream.timeColumn(), stream.lateness(), BatchWriter.Past.NONE);
    Program.Input input =
        program.streams().stream()
            .filter(each -> each.name().equals(stream.name()))
            .findFirst()
            .orElseThrow();
    boolean readsTime =
        query.isPaced() ? namesSendTime(query) : input.fields().contains(Program.Field.SENT_AT);
    boolean timedByMessages = !query.isPaced() && input.timeColumn().isEmpty();
    isDated = readsTime || timedByMessages;
    cuts =
        readsTime
            ? BatchCuts.byTime(query, stream)
            : timedByMessages
                ? BatchCuts.byWindow(query, stream, program.windows())
                : BatchCuts.bySpan(query, stream);
  }

  /** The steps of a query with no window always read the send time, for the ids of its rows. */
  static boolean namesSendTime(Query query) {
    return query.sql().toLowerCase(Locale.ROOT).contains("sent_at");
  }

  long watermark() {
    return writer.watermark();
  }

  /** Sends the next batch, and returns whether there are more. */
  boolean sendNext(LocalRun run)
      throws IOException, CommandException, EngineException, InterruptedException {
    for (@Nullable Object[] event = events.next(); event != null; event = events.next()) {
      long time = cuts.latest();
      byte[] batch = cuts.before(event) || writer.isFull() ? take(time) : null;
      try {
        writer.add(event);
      } catch (FormatException e) {
        throw new CommandException(String.valueOf(e.getMessage()));
      }
      if (batch != null) {
        run.send(principal, topic, batch);
        return true;
      }
    }

    if (isDated && writer.events() > 0) {
      run.send(principal, topic, take(cuts.latest()));
    }
    run.send(principal, topic, writer.finish());
    return false;
  }

  /** A dated batch counts as sent at the time of its last event. */
  private byte[] take(long time) {
    return isDated ? writer.take(time) : writer.take();
  }
}

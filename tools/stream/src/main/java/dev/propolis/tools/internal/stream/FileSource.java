package dev.propolis.tools.internal.stream;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.LocalRun;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.input.Events;
import java.io.IOException;

/** A file as one source of a local run. */
final class FileSource {
  private final String principal;
  private final String topic;
  private final Events events;
  private final BatchWriter writer;
  private final BatchCuts cuts;

  FileSource(String principal, Query query, StreamDeclaration stream, Events events) {
    this.principal = principal;
    this.events = events;
    topic = stream.topic().replace("+", "file").replace("#", "file");
    writer =
        new BatchWriter(
            stream.columns(), stream.timeColumn(), stream.lateness(), BatchWriter.Past.NONE);
    cuts = new BatchCuts(query, stream);
  }

  long watermark() {
    return writer.watermark();
  }

  /** Sends the next batch, and returns whether there are more. */
  boolean sendNext(LocalRun run)
      throws IOException, CommandException, EngineException, InterruptedException {
    for (Object[] event = events.next(); event != null; event = events.next()) {
      byte[] batch = cuts.before(event) || writer.isFull() ? writer.take() : null;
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

    run.send(principal, topic, writer.finish());
    return false;
  }
}

package dev.propolis.tools.internal.stream;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.stream.StreamSource;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.Query;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.stream.input.EventFile;
import dev.propolis.tools.internal.stream.input.Events;
import dev.propolis.tools.internal.stream.input.InputSettings;
import dev.propolis.tools.internal.stream.input.SortedEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a file's events as a source of a query's stream.
 *
 * @param finish whether to end the source afterwards
 * @param continues whether the client has sent events that the server has no record of
 */
public record FileSender(
    Path config, String topic, InputSettings reading, boolean finish, boolean continues) {
  /** The {@code input} is STREAM=FILE. */
  public void send(Path queryFile, String input) throws IOException, CommandException {
    Query query = QueryFile.read(queryFile);
    QueryFile.Input from = QueryFile.input(query, input);
    checkTopic(from.stream());
    try (Events events = open(from);
        PropolisClient client =
            PropolisClient.builder(config)
                .onEvent(event -> Notices.say(event.toString()))
                .build()) {
      client.connect();
      boolean hasTime = from.stream().timeIndex() >= 0;
      StreamDeclaration stream = hasTime ? from.stream() : EventTimes.added(from.stream());
      if (!hasTime) {
        Notices.say(
            "the stream "
                + stream.name()
                + " declares no time, so each event has the time at which it is sent");
      }
      try (StreamSource source = source(client, stream)) {
        send(
            hasTime ? events : EventTimes.stamped(events, Instant::now),
            BatchCuts.bySpan(query, stream),
            source);
      }
    }
  }

  private void checkTopic(StreamDeclaration stream) throws CommandException {
    try {
      if (!TopicFilter.of(stream.topic()).matches(Topics.check(topic))) {
        throw new CommandException(
            "the topic is not among those of "
                + stream.name()
                + ", "
                + Printable.of(stream.topic()));
      }
    } catch (FormatException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * A pipe may be live. A file is read whole first, so a bad row stops it before anything is sent.
   */
  private Events open(QueryFile.Input from) throws IOException, CommandException {
    EventFile events = EventFile.open(from.file(), from.stream(), reading, Notices::say);
    if (!Files.isRegularFile(
        from.file().toString().equals("-") ? Path.of("/dev/stdin") : from.file())) {
      return events;
    }
    try (events) {
      return new SortedEvents(events, from.stream());
    }
  }

  private StreamSource source(PropolisClient client, StreamDeclaration stream) {
    StreamSource.Builder builder = StreamSource.builder(client, topic).lateness(stream.lateness());
    for (Column column : stream.columns()) {
      if (column.name().equals(stream.timeColumn())) {
        builder.timeColumn(column.name());
      } else {
        builder.column(column.name(), column.type());
      }
    }
    return (continues ? builder.withPast() : builder).build();
  }

  private void send(Events events, BatchCuts cuts, StreamSource source)
      throws IOException, CommandException {
    long count = 0;
    for (@Nullable Object[] event = events.next(); event != null; event = events.next()) {
      if (cuts.before(event)) {
        source.flush();
      }
      source.add(event);
      count++;
    }
    if (finish) {
      source.finish();
    } else {
      source.flush();
    }
    if (source.lateEvents() > 0) {
      Notices.say(
          "events that are more than the lateness behind an earlier one: "
              + source.lateEvents()
              + "; the query counts those whose windows had ended, and leaves them out");
    }
    Notices.say(
        "events sent: "
            + count
            + (finish ? "" : "; the last windows wait for later events, or for --finish"));
  }
}

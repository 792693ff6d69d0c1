package dev.propolis.cli.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisAsyncClient;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.internal.support.Window;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code propolis pub}. */
@Command(name = "pub", description = "Publish, sealing the message if its topic asks for that.")
public final class PubCommand implements Callable<Integer> {
  private static final int MAX_PAYLOAD_SIZE = 64 << 20;
  private static final int MAX_OPEN_PUBLISHES = 64;

  @Mixin ClientOptions options;

  @Option(
      names = {"-t", "--topic"},
      required = true,
      paramLabel = "TOPIC",
      description = "The topic.")
  String topic;

  @Option(
      names = {"-r", "--retain"},
      description = "Have the broker retain the message.")
  boolean retain;

  @ArgGroup(multiplicity = "1")
  Source source;

  static final class Source {
    @Option(
        names = {"-m", "--message"},
        paramLabel = "TEXT",
        description = "Send this text.")
    @Nullable String text;

    @Option(
        names = {"-f", "--file"},
        paramLabel = "FILE",
        description = "Send this file's bytes.")
    @Nullable Path file;

    @Option(
        names = {"-l", "--stdin-line"},
        description = "Send each line of stdin as a message.")
    boolean lines;

    @Option(
        names = {"-n", "--null-message"},
        description = "Send an empty message.")
    boolean empty;
  }

  @Override
  public Integer call() throws IOException, CommandException {
    Message.Builder message =
        Message.builder(topic).qos(options.qos()).retain(retain).payload(singlePayload());
    // A stream of lines rides out an outage. One message fails, so that a script learns of it.
    try (PropolisClient client =
        options
            .builder(new CompletableFuture<>(), ClientOptions::leaveQueued)
            .automaticReconnect(source.lines)
            .build()) {
      client.connect();
      if (source.lines) {
        publishLines(client.async(), message);
      } else {
        client.publish(message.build());
      }
    }
    return 0;
  }

  private byte[] singlePayload() throws IOException, CommandException {
    Path file = source.file;
    if (file == null) {
      return requireNonNullElse(source.text, "").getBytes(UTF_8);
    }
    if (Files.isDirectory(file)) {
      throw new CommandException(file + " is a folder");
    }
    try (InputStream input = Files.newInputStream(file)) {
      byte[] payload = input.readNBytes(MAX_PAYLOAD_SIZE + 1);
      checkSize(payload.length, file.toString());
      return payload;
    }
  }

  private static void publishLines(PropolisAsyncClient client, Message.Builder message)
      throws IOException, CommandException {
    Window window = new Window(MAX_OPEN_PUBLISHES);
    AtomicInteger failures = new AtomicInteger();
    InputStream input = new BufferedInputStream(System.in);
    long number = 0;
    try {
      for (byte[] line = readLine(input);
          line != null && failures.get() == 0;
          line = readLine(input)) {
        Runnable leave = window.enter(line.length);
        long lineNumber = ++number;
        var unused =
            client
                .publish(message.payload(line).build())
                .whenComplete(
                    (done, failure) -> {
                      if (failure != null) {
                        failures.incrementAndGet();
                        Notices.say("line " + lineNumber + ": " + failure.getMessage());
                      }
                      leave.run();
                    });
      }
    } finally {
      window.awaitEmpty();
    }
    if (failures.get() > 0) {
      throw new CommandException(
          "stopped after line " + number + ", with " + failures + " not published");
    }
  }

  /** Returns the bytes up to the next line feed, as they are, or null at the end. */
  private static byte @Nullable [] readLine(InputStream input)
      throws IOException, CommandException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    int next = input.read();
    for (; next != -1 && next != '\n'; next = input.read()) {
      line.write(next);
      checkSize(line.size(), "a line");
    }
    return next == -1 && line.size() == 0 ? null : line.toByteArray();
  }

  private static void checkSize(int size, String subject) throws CommandException {
    if (size > MAX_PAYLOAD_SIZE) {
      throw new CommandException(subject + " is larger than " + (MAX_PAYLOAD_SIZE >> 20) + " MiB");
    }
  }
}

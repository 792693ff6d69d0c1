package dev.propolis.cli.internal.messaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code propolis sub}. */
@Command(
    name = "sub",
    description = "Subscribe, and print each message, opened if it was protected.")
public final class SubCommand implements Callable<Integer> {
  // What mosquitto_sub exits with after -W.
  private static final int TIMED_OUT = 27;

  @Mixin ClientOptions options;

  @Option(
      names = {"-t", "--topic"},
      required = true,
      paramLabel = "FILTER",
      description = "A topic filter. Can be repeated.")
  List<String> filters;

  @Mixin ExitOptions exit;

  @Option(names = "-N", description = "Print no newline after a payload.")
  boolean noNewline;

  @Option(
      names = {"-v", "--verbose"},
      description = "Print the topic before each payload.")
  boolean verbose;

  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private @Nullable ReceivedMessage last;
  private long printed;

  @Override
  public Integer call() throws CommandException, InterruptedException {
    exit.check();
    Qos qos = options.qos();
    try (PropolisClient client = options.builder(status, this::print).build()) {
      client.connect();
      var unused = status.completeOnTimeout(TIMED_OUT, exit.timeoutSeconds(), TimeUnit.SECONDS);
      for (String filter : filters) {
        client.subscribe(filter, qos, this::print);
        System.err.println("subscribed to " + Printable.of(filter));
      }
      return finish(ClientOptions.await(status));
    }
  }

  /** Waits for a message that is being printed, so that none is cut off. */
  private synchronized int finish(int exitStatus) {
    if (exitStatus == TIMED_OUT) {
      System.err.println("Timed out");
    }
    return exitStatus;
  }

  @SuppressWarnings("ReferenceEquality") // Overlapping filters get the very same message.
  private synchronized void print(ReceivedMessage message) {
    if (message == last) {
      return;
    }
    if (status.isDone()) {
      ClientOptions.leaveQueued(message);
      return;
    }
    last = message;
    System.out.writeBytes(format(message.topic(), message.payload()));
    if (System.out.checkError()) {
      ClientOptions.leaveQueued(message);
      status.completeExceptionally(new CommandException("cannot write to stdout"));
    } else if (++printed == exit.count()) {
      status.complete(0);
    }
  }

  /** As mosquitto_sub does, this shows an empty payload only with -v. */
  private byte[] format(String topic, byte[] payload) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    if (verbose) {
      line.writeBytes((topic + (payload.length == 0 ? " (null)" : " ")).getBytes(UTF_8));
    }
    line.writeBytes(payload);
    if (!noNewline && line.size() > 0) {
      line.write('\n');
    }
    return line.toByteArray();
  }
}

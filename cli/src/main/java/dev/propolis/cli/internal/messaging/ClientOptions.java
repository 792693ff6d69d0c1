package dev.propolis.cli.internal.messaging;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code pub} and {@code sub} share. */
final class ClientOptions {
  @Mixin ClientFileOption config;

  @Option(
      names = {"-q", "--qos"},
      paramLabel = "QOS",
      description = "0, 1 or 2. Default: 0.")
  int qos;

  @Mixin SessionOptions session;

  Qos qos() throws CommandException {
    return qosOf("-q", qos);
  }

  static Qos qosOf(String option, int qos) throws CommandException {
    return switch (qos) {
      case 0 -> Qos.AT_MOST_ONCE;
      case 1 -> Qos.AT_LEAST_ONCE;
      case 2 -> Qos.EXACTLY_ONCE;
      default -> throw new CommandException(option + " must be 0, 1 or 2");
    };
  }

  /** Returns a builder for a client that prints its events, and fails {@code ended} if it stops. */
  PropolisClientBuilder builder(CompletableFuture<?> ended, Consumer<ReceivedMessage> queued)
      throws CommandException {
    return session
        .applyTo(PropolisClient.builder(config.path), config.path, queued)
        .onEvent(
            event -> {
              if (event.kind() == ClientEvent.Kind.STOPPED) {
                ended.completeExceptionally(new CommandException(event.toString()));
              } else {
                Notices.say(event.toString());
              }
            });
  }

  /** Leaves a message unacknowledged, so that a lasting session has it for the next run. */
  static void leaveQueued(ReceivedMessage message) {
    message.acknowledgeAfter(new CompletableFuture<>());
  }

  /** Waits for a future, and throws what it failed with. */
  static <T> T await(CompletableFuture<T> future) throws CommandException, InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new CommandException(String.valueOf(requireNonNullElse(e.getCause(), e).getMessage()));
    }
  }
}

package dev.propolis.tools.internal.bridge;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** A bridge runs until something fails. It acknowledges nothing that it has not passed on. */
public final class Lifetime {
  /** How long brokers queue for a bridge that is away. */
  public static final Duration SESSION_EXPIRY = Duration.ofDays(7);

  private static final Duration RETRY_WAIT = Duration.ofSeconds(2);
  private static final Set<PropolisException.Kind> PASSING =
      Set.of(PropolisException.Kind.CONNECTION, PropolisException.Kind.SERVER_UNAVAILABLE);

  private final CompletableFuture<String> failure = new CompletableFuture<>();

  public void fail(String cause) {
    failure.complete(cause);
  }

  /** Returns a builder for a client with a lasting session, whose end is the bridge's. */
  public PropolisClientBuilder client(
      Path config, String suffix, Consumer<ReceivedMessage> handler) {
    return PropolisClient.builder(config)
        .clientIdSuffix(suffix)
        .persistentSession(SESSION_EXPIRY, handler)
        .onEvent(
            event -> {
              if (event.kind() == ClientEvent.Kind.STOPPED) {
                fail(config + ": " + event);
              } else {
                Notices.say(config + ": " + event);
              }
            });
  }

  /** Runs the steps on a thread of their own, so that a broker that is down holds up no other. */
  public void start(Path config, List<Runnable> steps) {
    Thread thread =
        new Thread(
            () -> {
              try {
                for (Runnable step : steps) {
                  persist(config, step);
                }
              } catch (InterruptedException | RuntimeException e) {
                fail(config + ": " + Causes.describe(e));
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  /** Runs {@code check} every second, and returns the failure that ends the bridge. */
  public CommandException await(Runnable check) throws InterruptedException, ExecutionException {
    while (true) {
      try {
        return new CommandException(failure.get(1, TimeUnit.SECONDS));
      } catch (TimeoutException e) {
        check.run();
      }
    }
  }

  private static void persist(Path config, Runnable step) throws InterruptedException {
    for (boolean first = true; ; first = false) {
      try {
        step.run();
        return;
      } catch (PropolisException e) {
        if (!PASSING.contains(e.kind())) {
          throw e;
        } else if (first) {
          Notices.say(config + ": " + e.getMessage() + "; trying again");
        }
        Thread.sleep(RETRY_WAIT.toMillis());
      }
    }
  }
}

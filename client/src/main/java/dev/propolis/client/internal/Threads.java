package dev.propolis.client.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Threads that all clients in the JVM share, so that an idle client costs none. */
final class Threads {
  static final ExecutorService POOL =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "propolis-client");
            thread.setDaemon(true);
            return thread;
          });

  private Threads() {}

  static Executor after(Duration delay) {
    return CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, POOL);
  }

  /** Starts an operation, and returns its outcome off the network thread and as our exception. */
  static CompletableFuture<Void> forCaller(Supplier<CompletableFuture<?>> operation) {
    CompletableFuture<Void> result = new CompletableFuture<>();
    try {
      var unused =
          operation
              .get()
              .whenCompleteAsync(
                  (value, failure) -> {
                    if (failure == null) {
                      result.complete(null);
                    } else {
                      result.completeExceptionally(Failures.translate(failure));
                    }
                  },
                  POOL);
    } catch (RuntimeException e) {
      result.completeExceptionally(Failures.translate(e));
    }
    return result;
  }
}

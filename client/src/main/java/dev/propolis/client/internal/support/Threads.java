package dev.propolis.client.internal.support;

import dev.propolis.client.PropolisException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Threads that all clients in the JVM share, so that an idle client costs none. */
public final class Threads {
  public static final Executor POOL =
      new BurstExecutor(
          Executors.newCachedThreadPool(
              task -> {
                Thread thread = new Thread(task, "propolis-client");
                thread.setDaemon(true);
                return thread;
              }));

  private Threads() {}

  public static Executor after(Duration delay) {
    return CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, POOL);
  }

  /** Completes a caller's future on the pool, since what follows it may block. */
  public static void complete(CompletableFuture<Void> future, @Nullable PropolisException failure) {
    POOL.execute(
        failure == null
            ? () -> future.complete(null)
            : () -> future.completeExceptionally(failure));
  }
}

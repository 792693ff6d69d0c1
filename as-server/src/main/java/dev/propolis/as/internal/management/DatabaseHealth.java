package dev.propolis.as.internal.management;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Callers at the same time share one probe. They need no credentials, and with a connection each
 * they could take all that the database has.
 */
final class DatabaseHealth implements HealthIndicator {
  private final BooleanSupplier probe;
  private final AtomicReference<@Nullable CompletableFuture<Boolean>> running =
      new AtomicReference<>();

  DatabaseHealth(BooleanSupplier probe) {
    this.probe = probe;
  }

  @Override
  public Health health() {
    return (isReachable() ? Health.up() : Health.down()).build();
  }

  private boolean isReachable() {
    CompletableFuture<Boolean> own = new CompletableFuture<>();
    CompletableFuture<Boolean> other = running.compareAndExchange(null, own);
    if (other != null) {
      return other.join();
    }
    boolean isReachable = false;
    try {
      isReachable = probe.getAsBoolean();
      return isReachable;
    } finally {
      running.set(null);
      own.complete(isReachable);
    }
  }
}

package dev.propolis.proxy.internal.queries;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The connections of queries' sources whose devices have left, and which have yet to pass on their
 * messages and record where they stop. A client has one run at a time, so a device that connects
 * for each message must not get ahead of them. Thread-safe.
 */
public final class LeavingSources {
  private final Map<String, CompletableFuture<Void>> byPrincipal = new ConcurrentHashMap<>();

  /** {@code ended} must complete, and normally. */
  public void add(String principal, CompletableFuture<Void> ended) {
    CompletableFuture<Void> all = byPrincipal.merge(principal, ended, CompletableFuture::allOf);
    var unused = all.thenRun(() -> byPrincipal.remove(principal, all));
  }

  /** Completes once those of this client that are leaving now have ended. */
  public CompletableFuture<Void> ended(String principal) {
    return byPrincipal.getOrDefault(principal, CompletableFuture.completedFuture(null));
  }
}

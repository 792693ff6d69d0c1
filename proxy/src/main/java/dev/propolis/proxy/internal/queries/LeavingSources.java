package dev.propolis.proxy.internal.queries;

import dev.propolis.client.internal.support.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * Connections of queries' sources that are on their way out, and have yet to record where they
 * stop. A client has one run at a time, so a run that got ahead of them would leave a gap.
 * Thread-safe.
 */
public final class LeavingSources {
  /** One that takes longer has lost the broker or the server, and leaves a gap anyway. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Map<String, CompletableFuture<Void>> byPrincipal = new ConcurrentHashMap<>();
  private final Executor afterPatience;

  public LeavingSources() {
    this(Threads.after(PATIENCE));
  }

  LeavingSources(Executor afterPatience) {
    this.afterPatience = afterPatience;
  }

  /** Returns what to run when this connection has ended. */
  public Runnable add(String principal) {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    CompletableFuture<Void> all = byPrincipal.merge(principal, ended, CompletableFuture::allOf);
    var unused = all.thenRun(() -> byPrincipal.remove(principal, all));
    Runnable onEnded = () -> ended.complete(null);
    afterPatience.execute(onEnded);
    return onEnded;
  }

  /** Completes once those of this client that are leaving now have ended, or had their time. */
  public CompletableFuture<Void> ended(String principal) {
    return byPrincipal.getOrDefault(principal, CompletableFuture.completedFuture(null));
  }
}

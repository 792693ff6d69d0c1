package dev.propolis.client.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds acknowledgements back for work that handlers have left running. Each waits for all such
 * work before it: a redelivered copy is dropped as a duplicate, and must not be acknowledged while
 * the first is still on its way.
 */
final class Acknowledgements {
  private static final int MAX_HELD = 1024;
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(1);

  private final Semaphore room = new Semaphore(MAX_HELD);
  private final Consumer<Throwable> onFailure;
  private CompletableFuture<?> earlier = CompletableFuture.completedFuture(null);
  private volatile @Nullable Thread handling;
  private CompletableFuture<Void> handled = CompletableFuture.completedFuture(null);
  private boolean closed;

  Acknowledgements(Consumer<Throwable> onFailure) {
    this.onFailure = onFailure;
  }

  /** Runs a packet's handlers, and acknowledges it now or later. One thread at a time calls it. */
  void handle(Runnable handlers, Runnable acknowledge) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    synchronized (this) {
      if (closed || earlier.isCompletedExceptionally()) {
        return;
      }
      handled = done;
    }
    try {
      run(handlers, acknowledge);
    } finally {
      done.complete(null);
    }
  }

  /**
   * Takes no more packets. The result completes once a handler that is running has had its message
   * acknowledged, which a lasting session would otherwise get again; or after a second.
   */
  synchronized CompletableFuture<Void> close() {
    closed = true;
    return Thread.currentThread().equals(handling)
        ? CompletableFuture.completedFuture(null)
        : handled.copy().completeOnTimeout(null, TIME_TO_FINISH.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void run(Runnable handlers, Runnable acknowledge) {
    handling = Thread.currentThread();
    try {
      handlers.run();
    } finally {
      handling = null;
    }
    if (earlier.isDone() && !earlier.isCompletedExceptionally()) {
      acknowledge.run();
      return;
    }
    room.acquireUninterruptibly();
    earlier =
        earlier.whenComplete(
            (done, failure) -> {
              room.release();
              if (failure == null) {
                acknowledge.run();
              } else {
                onFailure.accept(failure);
              }
            });
  }

  void waitFor(CompletionStage<?> work) {
    if (!Thread.currentThread().equals(handling)) {
      throw Failures.invalid("acknowledgeAfter must be called by a handler, before it returns");
    }
    earlier = earlier.thenCompose(done -> work);
  }
}

package dev.propolis.client.internal.incoming;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds acknowledgements back for work that handlers have left running. Each waits for all such
 * work before it: a redelivered copy is dropped as a duplicate, and must not be acknowledged while
 * the first is still on its way.
 */
public final class Acknowledgements {
  private static final int MAX_HELD = 1024;
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(1);

  private final Window held = new Window(MAX_HELD);
  private final Consumer<Throwable> onFailure;
  private final Duration timeToFinish;
  private CompletableFuture<?> earlier = CompletableFuture.completedFuture(null);
  private volatile @Nullable Thread handling;
  private CompletableFuture<Void> handled = CompletableFuture.completedFuture(null);
  private boolean closed;

  /** For the packet that is being handled. */
  private final List<Runnable> onceHandled = new ArrayList<>(0);

  public Acknowledgements(Consumer<Throwable> onFailure) {
    this(onFailure, TIME_TO_FINISH);
  }

  Acknowledgements(Consumer<Throwable> onFailure, Duration timeToFinish) {
    this.onFailure = onFailure;
    this.timeToFinish = timeToFinish;
  }

  /** Runs a packet's handlers, and acknowledges it now or later. One thread at a time calls it. */
  public void handle(int size, Runnable handlers, Runnable acknowledge) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    synchronized (this) {
      if (closed || earlier.isCompletedExceptionally()) {
        return;
      }
      handled = done;
    }
    try {
      run(size, handlers, acknowledge);
    } finally {
      done.complete(null);
    }
  }

  /**
   * Takes no more packets. The result completes once a handler that is running has had its message
   * acknowledged, which a lasting session would otherwise get again; or after a second.
   */
  public synchronized CompletableFuture<Void> close() {
    closed = true;
    return isHandlersThread()
        ? CompletableFuture.completedFuture(null)
        : handled.copy().completeOnTimeout(null, timeToFinish.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs {@code step} just before the packet that is being handled is acknowledged, if it is. */
  public void onceHandled(Runnable step) {
    onceHandled.add(step);
  }

  private boolean isHandlersThread() {
    return Thread.currentThread().equals(handling);
  }

  private void run(int size, Runnable handlers, Runnable lastStep) {
    handling = Thread.currentThread();
    try {
      handlers.run();
    } finally {
      handling = null;
    }
    List<Runnable> steps = List.copyOf(onceHandled);
    onceHandled.clear();
    Runnable acknowledge =
        () -> {
          steps.forEach(Runnable::run);
          lastStep.run();
        };
    if (earlier.isDone() && !earlier.isCompletedExceptionally()) {
      acknowledge.run();
      return;
    }
    Runnable leave = held.enter(size);
    earlier =
        earlier.whenComplete(
            (done, failure) -> {
              leave.run();
              if (failure == null) {
                acknowledge.run();
              } else {
                onFailure.accept(failure);
              }
            });
  }

  void waitFor(CompletionStage<?> work) {
    if (!isHandlersThread()) {
      throw Failures.invalid("acknowledgeAfter must be called by a handler, before it returns");
    }
    earlier = earlier.thenCompose(done -> work);
  }
}

package dev.propolis.client.internal.support;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets tasks that come together share a thread, since waking one costs more than most tasks. A task
 * may still block for as long as it likes: while others wait, one more thread is always on its way.
 */
final class BurstExecutor implements Executor {
  private final Executor threads;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  /** Whether a thread has been asked for that has yet to look at the tasks. */
  private final AtomicBoolean called = new AtomicBoolean();

  /** {@code threads} must start whatever it is given without waiting for other work. */
  BurstExecutor(Executor threads) {
    this.threads = threads;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    callThread();
  }

  private void callThread() {
    if (!called.getAndSet(true)) {
      try {
        threads.execute(this::work);
      } catch (RuntimeException | Error e) {
        called.set(false);
        throw e;
      }
    }
  }

  private void work() {
    called.set(false);
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      try {
        if (!tasks.isEmpty()) {
          callThread();
        }
      } finally {
        task.run();
      }
      // One task's interrupt must not reach the next.
      Thread.interrupted();
    }
  }
}

package dev.propolis.it.ta;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;

/** Runs work on threads of its own. */
final class Threads {
  private Threads() {}

  /** Starts the tasks together, and returns their results once their threads have ended. */
  static <T> List<T> runAll(List<Callable<T>> tasks) throws Exception {
    CyclicBarrier start = new CyclicBarrier(tasks.size());
    List<FutureTask<T>> futures = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (Callable<T> task : tasks) {
      FutureTask<T> future =
          new FutureTask<>(
              () -> {
                start.await();
                return task.call();
              });
      futures.add(future);
      threads.add(new Thread(future));
    }
    threads.forEach(Thread::start);
    List<T> results = new ArrayList<>();
    for (int i = 0; i < tasks.size(); i++) {
      threads.get(i).join();
      results.add(futures.get(i).get());
    }
    return results;
  }
}

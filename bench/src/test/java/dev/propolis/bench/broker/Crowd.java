package dev.propolis.bench.broker;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Does one thing for each of many clients. */
final class Crowd {
  interface Step<T> {
    T take(int client) throws Exception;
  }

  private Crowd() {}

  static <T> List<T> run(int clients, int atOnce, Step<T> step) throws Exception {
    ExecutorService threads =
        Executors.newFixedThreadPool(atOnce, task -> new Thread(null, task, "crowd", 256 << 10));
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result :
          threads.invokeAll(
              IntStream.range(0, clients)
                  .<Callable<T>>mapToObj(i -> () -> step.take(i))
                  .toList())) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}

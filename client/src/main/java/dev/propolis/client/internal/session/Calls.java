package dev.propolis.client.internal.session;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The futures that callers hold. They complete off the network threads, and with our exception. */
final class Calls {
  private final Map<Object, CompletableFuture<?>> open = new ConcurrentHashMap<>();

  <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> operation) {
    Object id = new Object();
    CompletableFuture<T> result = new CompletableFuture<>();
    open.put(id, result);
    try {
      var unused =
          operation
              .get()
              .whenComplete(
                  (value, failure) -> {
                    if (failure != null) {
                      fail(id, failure);
                    } else if (open.remove(id) != null) {
                      Threads.POOL.execute(() -> result.complete(value));
                    }
                  });
    } catch (RuntimeException e) {
      fail(id, e);
    }
    return result;
  }

  /** The MQTT client would keep these open for as long as the session lasts. */
  void failAll(PropolisException cause) {
    open.keySet().forEach(id -> fail(id, cause));
  }

  private void fail(Object id, Throwable failure) {
    CompletableFuture<?> result = open.remove(id);
    if (result != null) {
      Threads.POOL.execute(() -> result.completeExceptionally(Failures.translate(failure)));
    }
  }
}

package dev.propolis.client.internal.session;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The futures that callers hold. They complete off the network threads, and with our exception. */
final class Calls {
  private final Map<Object, CompletableFuture<Void>> open = new ConcurrentHashMap<>();

  CompletableFuture<Void> start(Supplier<CompletableFuture<?>> operation) {
    Object id = new Object();
    CompletableFuture<Void> result = new CompletableFuture<>();
    open.put(id, result);
    try {
      var unused = operation.get().whenComplete((value, failure) -> finish(id, failure));
    } catch (RuntimeException e) {
      finish(id, e);
    }
    return result;
  }

  /** The MQTT client would keep these open for as long as the session lasts. */
  void failAll(PropolisException cause) {
    open.keySet().forEach(id -> finish(id, cause));
  }

  private void finish(Object id, @Nullable Throwable failure) {
    CompletableFuture<Void> result = open.remove(id);
    if (result != null) {
      Threads.complete(result, failure == null ? null : Failures.translate(failure));
    }
  }
}

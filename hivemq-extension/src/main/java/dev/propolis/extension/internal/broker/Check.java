package dev.propolis.extension.internal.broker;

import java.util.concurrent.CompletableFuture;

/** A step that may refuse, at once or by failing its future. */
@FunctionalInterface
public interface Check<T, R> {
  CompletableFuture<R> apply(T value) throws RefusedException;

  /** Runs {@code check} when {@code earlier} has passed. */
  static <T, R> CompletableFuture<R> after(CompletableFuture<T> earlier, Check<T, R> check) {
    return earlier.thenCompose(
        value -> {
          try {
            return check.apply(value);
          } catch (RefusedException e) {
            return CompletableFuture.failedFuture(e);
          }
        });
  }
}

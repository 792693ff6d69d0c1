package dev.propolis.extension.internal.hivemq;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import java.util.concurrent.CompletableFuture;

/** Turns HiveMQ's futures into the JDK's. */
final class ListenableFutures {
  private ListenableFutures() {}

  static <T> CompletableFuture<T> completable(ListenableFuture<T> pending) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Futures.addCallback(
        pending,
        new FutureCallback<T>() {
          @Override
          public void onSuccess(T value) {
            result.complete(value);
          }

          @Override
          public void onFailure(Throwable failure) {
            result.completeExceptionally(failure);
          }
        },
        Runnable::run);
    return result;
  }
}

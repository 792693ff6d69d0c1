package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One operation on its way through a relay instance. */
final class RelayJob {
  private static final Logger LOG = LoggerFactory.getLogger(RelayJob.class);

  /**
   * How a job ended.
   *
   * @param helloRefused whether the status is that of the key's hello, and not of the operation
   */
  @SuppressWarnings("ArrayRecordComponent") // It only carries the array, and is never compared.
  record Result(RelayStatus status, byte[] body, boolean helloRefused) {}

  final RelayOperation operation;
  final @Nullable ClientKey key;
  final BooleanSupplier abandoned;
  final boolean refusable;
  private final Consumer<Result> callback;
  @Nullable Connection connection;

  // The rest belongs to the instance's thread.
  @Nullable Result result;
  boolean needsKey;
  int failures;

  /**
   * Makes a job that runs {@code operation} with {@code key} loaded.
   *
   * @param abandoned tells that the connection is gone, so that the job need wait no longer
   * @param refusable whether it may fail while the relay is down, since no stored message hangs on
   *     it
   * @param callback runs on the instance's thread, in the order in which jobs were submitted
   */
  RelayJob(
      RelayOperation operation,
      @Nullable ClientKey key,
      BooleanSupplier abandoned,
      boolean refusable,
      Consumer<Result> callback) {
    this.operation = operation;
    this.key = key;
    this.abandoned = abandoned;
    this.refusable = refusable;
    this.callback = callback;
  }

  /** Has the callback run on the connection's thread instead. */
  RelayJob answeringOn(@Nullable Connection owner) {
    connection = owner;
    return this;
  }

  void giveUp() {
    result = new Result(RelayStatus.INTERNAL, new byte[0], false);
  }

  /** Hands each thread all its results at once, since waking it is costly. */
  static void deliverResults(List<RelayJob> finished) {
    Map<Executor, List<RelayJob>> byThread = new HashMap<>();
    for (RelayJob job : finished) {
      if (job.connection == null) {
        job.deliverHere();
      } else {
        byThread.computeIfAbsent(job.connection.thread(), first -> new ArrayList<>()).add(job);
      }
    }
    byThread.forEach(
        (thread, jobs) ->
            thread.execute(
                () ->
                    jobs.forEach(job -> requireNonNull(job.connection).runOrClose(job::deliver))));
  }

  /** A fault in one callback must not take the shared instance down. */
  private void deliverHere() {
    try {
      deliver();
    } catch (RuntimeException e) {
      LOG.error("Propolis failed on an answer of the relay", e);
    }
  }

  private void deliver() {
    callback.accept(requireNonNull(result));
  }
}

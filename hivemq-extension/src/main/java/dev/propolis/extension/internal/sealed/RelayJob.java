package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One operation on its way through a relay instance. */
final class RelayJob {
  private static final Logger LOG = LoggerFactory.getLogger(RelayJob.class);

  /** How a job ended. */
  static final class Result {
    final RelayStatus status;
    final byte[] body;

    /** Whether the status is that of the key's hello, and not of the operation. */
    final boolean helloRefused;

    Result(RelayStatus status, byte[] body, boolean helloRefused) {
      this.status = status;
      this.body = body;
      this.helloRefused = helloRefused;
    }
  }

  final RelayOperation operation;
  final @Nullable ClientKey key;
  final BooleanSupplier abandoned;
  final boolean refusable;
  private final Consumer<Result> callback;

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

  void giveUp() {
    result = new Result(RelayStatus.INTERNAL, new byte[0], false);
  }

  /** A fault in one connection's callback must not take the shared instance down. */
  void deliverResult() {
    try {
      callback.accept(requireNonNull(result));
    } catch (RuntimeException e) {
      LOG.error("Propolis failed on an answer of the relay", e);
    }
  }
}

package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one instance's nonce to the AS and the signed time back, without blocking its thread. */
final class RelayClock {
  private static final Logger LOG = LoggerFactory.getLogger(RelayClock.class);
  private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(10);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);
  // The relay's clock runs ahead by as long as the exchange took, so a slow one is repeated soon.
  private static final Duration SLOW_EXCHANGE = Duration.ofSeconds(1);
  private static final Duration INTERVAL_AFTER_SLOW_EXCHANGE = Duration.ofSeconds(10);

  private final Function<byte[], CompletableFuture<byte[]>> timeSource;
  private @Nullable CompletableFuture<byte[]> pendingAnswer;
  private long askedAtNanos;
  private long dueAtNanos = System.nanoTime();
  private boolean set;
  private boolean failing;

  RelayClock(Function<byte[], CompletableFuture<byte[]>> timeSource) {
    this.timeSource = timeSource;
  }

  /** Takes the next step of the exchange, if one is due. Returns whether the relay has the time. */
  boolean advance(RelayChannel channel) throws IOException {
    if (pendingAnswer == null && System.nanoTime() - dueAtNanos >= 0) {
      askedAtNanos = System.nanoTime();
      pendingAnswer = timeSource.apply(channel.call(RelayOperation.timeNonce()).body());
    }
    if (pendingAnswer != null && pendingAnswer.isDone()) {
      Duration wait = pass(channel, pendingAnswer);
      pendingAnswer = null;
      dueAtNanos = System.nanoTime() + wait.toNanos();
    }
    return set;
  }

  private Duration pass(RelayChannel channel, CompletableFuture<byte[]> answer) throws IOException {
    String failure;
    try {
      RelayStatus status = channel.call(RelayOperation.timeSet(answer.join())).status();
      if (status == RelayStatus.OK) {
        set = true;
        failing = false;
        return System.nanoTime() - askedAtNanos > SLOW_EXCHANGE.toNanos()
            ? INTERVAL_AFTER_SLOW_EXCHANGE
            : REFRESH_INTERVAL;
      }
      failure =
          "the relay refuses the answer, since "
              + status.description()
              + (status == RelayStatus.BAD_SIGNATURE ? "; check <root-key>" : "");
    } catch (CompletionException e) {
      failure = Causes.describe(e);
    }
    if (!failing) {
      LOG.warn(
          "Propolis cannot get the time from the AS{}: {}",
          set ? "" : ", so sealed traffic waits",
          failure);
    }
    failing = true;
    return RETRY_INTERVAL;
  }
}

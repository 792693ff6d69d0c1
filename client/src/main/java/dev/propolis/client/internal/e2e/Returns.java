package dev.propolis.client.internal.e2e;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Gives a share group back the records that this member has no key for. */
final class Returns {
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private record Pending(Bytes recordId, CompletableFuture<Boolean> taken) {}

  // The MQTT client hands a message over on another thread than the PUBACK that follows it.
  private static final Duration ANSWER_LAG = Duration.ofSeconds(1);
  private static final Duration REST_AFTER_SILENCE = Duration.ofMinutes(1);

  private final ControlChannel channel;
  private volatile @Nullable Pending pending;
  private long restsUntilNanos = System.nanoTime();

  Returns(ControlChannel channel) {
    this.channel = channel;
  }

  /**
   * Blocks until the broker has answered, and returns whether the group has the record again. Only
   * then may it be acknowledged without loss. One thread at a time calls it.
   */
  boolean handBack(byte[] record, Credentials credentials) {
    if (System.nanoTime() - restsUntilNanos < 0) {
      return false;
    }
    Pending asked = new Pending(RecordReturn.idOf(record), new CompletableFuture<>());
    pending = asked;
    // Without an authorization server the broker may be a stock one, which never answers.
    boolean mayBeStock = credentials.peers().authority() == null;
    try {
      channel
          .send(
              ControlTopics.SYNC + channel.clientId(credentials),
              new RecordReturn(asked.recordId(), false).toByteArray())
          .get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
      return asked
          .taken()
          .get((mayBeStock ? ANSWER_LAG : TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      restsUntilNanos = System.nanoTime() + (mayBeStock ? REST_AFTER_SILENCE.toNanos() : 0);
      return false;
    } catch (ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  void onAnswer(RecordReturn answer) {
    Pending asked = pending;
    if (asked != null && asked.recordId().equals(answer.recordId())) {
      asked.taken().complete(answer.taken());
    }
  }
}

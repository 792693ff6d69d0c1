package dev.propolis.extension.internal.sealed;

import dev.propolis.extension.internal.broker.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Is shown each sealed message that the broker takes. */
public interface Tap {
  /** The weight at which one message pauses its connection. */
  int PAUSING_WEIGHT = Backlog.MAX_BYTES;

  /**
   * A message that a reader has yet to finish with.
   *
   * @param weight how many bytes it counts for in its connection's backlog
   */
  record Pending(int weight, CompletableFuture<Void> done) {}

  /**
   * Runs on the publisher's connection's thread, in the order of its messages. It waits for nothing
   * but a write to a file, which it makes before the publisher is sent anything more.
   */
  List<Pending> submit(Connection publisher, String origin, String topic, byte[] storedEnvelope);
}

package dev.propolis.engine.internal.control;

import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/** What the control plane knows of a source. It mirrors "What a worker tracks" in the formats. */
final class Source {
  /** A sealed batch that waits for the TA. */
  static final class Sealed {
    final String topic;
    final byte[] envelope;
    final long offeredAtNanos;
    final CompletableFuture<Void> done;

    Sealed(String topic, byte[] envelope, long offeredAtNanos, CompletableFuture<Void> done) {
      this.topic = topic;
      this.envelope = envelope;
      this.offeredAtNanos = offeredAtNanos;
      this.done = done;
    }
  }

  final long id;
  final int stream;
  final String principal;
  final TopicFilter filter;
  final int worker;
  final long from;
  final Deque<Sealed> queue = new ArrayDeque<>(0);
  long until = Windows.END;
  long watermark;
  long reach;

  /** Whether its worker has it in hand: among the ready ones, or with a batch in the TA. */
  boolean scheduled;

  Source(long id, int stream, String principal, TopicFilter filter, int worker, long from) {
    this.id = id;
    this.stream = stream;
    this.principal = principal;
    this.filter = filter;
    this.worker = worker;
    this.from = from;
  }

  boolean isDropped() {
    return until != Windows.END;
  }

  void onSegment(long window) {
    reach = Math.max(reach, window + 1);
    until = Math.max(until, reach);
  }
}

package dev.propolis.client.stream;

import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourcePosition;
import java.util.concurrent.CompletableFuture;

/** A source's ways to the broker and to the authorization server. No method blocks. */
interface Outlet {
  /** Returns the server's time, in milliseconds since 1970. */
  long now();

  /** Whether the client has stopped for good. */
  boolean isClosed();

  CompletableFuture<Void> publish(byte[] batch);

  /** Records that a run begins, and gives what went before. It waits while the server is down. */
  CompletableFuture<SourceHistory> start();

  /** Records where the run has stopped. */
  CompletableFuture<?> stop(SourcePosition position);

  /** Gives whether every query that reads the topic has come to the present. */
  CompletableFuture<Boolean> areQueriesLive();
}

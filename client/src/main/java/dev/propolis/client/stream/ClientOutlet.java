package dev.propolis.client.stream;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.bootstrap.Bootstrap;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.Sessions;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.stream.SourceHistory;
import dev.propolis.protocol.internal.stream.SourcePosition;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One run of a source, on one topic of a client. */
final class ClientOutlet implements Outlet {
  private final Session session;
  private final String topic;
  private final Message.Builder message;
  private final String run = Base64Url.encode(Entropy.bytes(16));

  ClientOutlet(PropolisClient client, String topic) {
    session = Sessions.of(client.async());
    this.topic = topic;
    message = Message.builder(topic).sealedOnly();
  }

  @Override
  public long now() {
    return session.now().toEpochMilli();
  }

  @Override
  public boolean isClosed() {
    return session.hasStopped();
  }

  @Override
  public CompletableFuture<Void> publish(byte[] batch) {
    return session.publish(message.payload(batch).build());
  }

  @Override
  public CompletableFuture<SourceHistory> start() {
    return session.sources().giveWayToBatches(topic).thenCompose(stopped -> start(new Backoff()));
  }

  @Override
  public CompletableFuture<?> stop(SourcePosition position) {
    session.sources().onBatchesStopped(topic);
    return call(
        SourceHistory.STOP_PATH,
        Map.of("topic", topic, "run", run, "position", Base64Url.encode(position.toByteArray())),
        json -> json);
  }

  @Override
  public CompletableFuture<Boolean> areQueriesLive() {
    return call(SourceHistory.LIVE_PATH, Map.of("topic", topic), json -> json.flag("live"));
  }

  /** A run that the server has no record of could be hidden between two that it has. */
  private CompletableFuture<SourceHistory> start(Backoff backoff) {
    return call(SourceHistory.START_PATH, Map.of("topic", topic, "run", run), SourceHistory::read)
        .exceptionallyCompose(
            failure ->
                Failures.translate(failure).kind() == PropolisException.Kind.SERVER_UNAVAILABLE
                        && session.server() instanceof Bootstrap
                        && !isClosed()
                    ? CompletableFuture.runAsync(() -> {}, Threads.after(backoff.next()))
                        .thenCompose(waited -> start(backoff))
                    : CompletableFuture.failedFuture(failure));
  }

  private <T> CompletableFuture<T> call(
      String path, Map<String, Object> parameters, JsonMembers.Reader<T> reader) {
    return CompletableFuture.supplyAsync(
        () -> session.server().call(path, parameters, "the source", reader), Threads.POOL);
  }
}

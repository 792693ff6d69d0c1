package dev.propolis.extension.internal.analytics;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.QueryEngine;
import dev.propolis.extension.internal.sealed.Tap;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Membership;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One run of a query in the broker. It has the relay seal each batch for the worker that owns its
 * source, and bounds what waits for the engine.
 */
final class QueryRun implements AutoCloseable {
  /** What a batch costs in the queues besides its envelope. */
  private static final int OVERHEAD_BYTES = 512;

  final QueryEngine engine;
  private final RelayHost host;
  private final WaitingBytes waiting = new WaitingBytes();
  private volatile int appliedMembership;

  QueryRun(Site site, Deployment deployment, QueryEngine.Terms terms)
      throws EngineException, FormatException {
    appliedMembership = Membership.read(terms.membership().toByteArray()).version();
    host = new RelayHost(site, deployment);
    try {
      engine = QueryEngine.start(site.relay().tee(), terms, site.settings(), host);
    } catch (EngineException | RuntimeException e) {
      host.close();
      throw e;
    }
  }

  /** Applies consecutive versions, which end with {@code last}. A failure ends the run. */
  void changeMembership(List<Bytes> versions, int last) {
    var unused =
        CompletableFuture.allOf(
                versions.stream()
                    .map(engine::changeMembership)
                    .toArray(CompletableFuture<?>[]::new))
            .thenRun(
                () -> {
                  if (!versions.isEmpty()) {
                    appliedMembership = last;
                  }
                });
  }

  long waitingBytes() {
    return waiting.total();
  }

  int appliedMembership() {
    return appliedMembership;
  }

  List<Tap.Pending> offer(String origin, String topic, byte[] storedEnvelope) {
    List<Tap.Pending> pending = new ArrayList<>(1);
    int size = storedEnvelope.length + topic.length() + OVERHEAD_BYTES;
    for (QueryEngine.Destination destination : engine.destinations(origin, topic)) {
      CompletableFuture<Void> done = new CompletableFuture<>();
      Consumer<String> lose =
          cause -> {
            host.onLoss("a batch from " + origin + " is lost: " + cause);
            done.complete(null);
          };
      Optional<String> noRoom = waiting.add(destination.source(), size);
      if (noRoom.isPresent()) {
        lose.accept(noRoom.get());
        continue;
      }
      pending.add(
          new Tap.Pending(
              waiting.isCrowded() ? Tap.PAUSING_WEIGHT : size,
              done.thenRun(() -> waiting.remove(destination.source(), size))));
      host.clientOf(destination.worker())
          .open(
              topic,
              storedEnvelope,
              envelope -> {
                var unused =
                    engine
                        .offer(destination, topic, envelope)
                        .whenComplete((taken, failure) -> done.complete(null));
              },
              lose);
    }
    return pending;
  }

  @Override
  public void close() {
    engine.close();
    host.close();
  }
}

package dev.propolis.extension.internal.analytics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Timer;
import com.hivemq.extension.sdk.api.packets.general.Qos;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.builder.Builders;
import dev.propolis.engine.EngineException;
import dev.propolis.engine.QueryEngine;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.sealed.LocalClient;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.manifest.Deployment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stream TA's way out: through the relay, and on to subscribers as any sealed message goes. */
final class RelayHost implements QueryEngine.Host, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RelayHost.class);
  private static final Duration PUBLISH_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration LOSS_LOG_INTERVAL = Duration.ofSeconds(10);

  private final Deployment deployment;
  private final List<LocalClient> clients = new ArrayList<>();
  private final Counter losses;
  private final Timer windowDelay;
  private long nextLossLogAtNanos = System.nanoTime();
  private long unloggedLosses;

  RelayHost(Site site, Deployment deployment) throws FormatException {
    this.deployment = deployment;
    losses = site.metrics().counter("propolis.query.losses");
    windowDelay = site.metrics().timer("propolis.query.window.delay");
    for (int worker = 0; worker < site.settings().workers(); worker++) {
      clients.add(new LocalClient(site.relay(), QueryPrincipal.of(deployment.name()), worker));
    }
  }

  LocalClient clientOf(int worker) {
    return clients.get(worker);
  }

  @Override
  public void onHello(int worker, byte[] hello) throws EngineException {
    try {
      clientOf(worker).onHello(hello, Instant.now());
    } catch (RefusedException e) {
      throw new EngineException(String.valueOf(e.getMessage()), e);
    }
  }

  /** A message that is lost would break the chain, so any failure ends the run. */
  @Override
  public void publish(byte[] upEnvelope) throws EngineException {
    CompletableFuture<byte[]> stored = new CompletableFuture<>();
    clientOf(0)
        .store(
            deployment.outputTopic(),
            upEnvelope,
            stored::complete,
            cause ->
                stored.completeExceptionally(new IOException("the relay refuses it: " + cause)));
    try {
      // What an extension publishes passes no inbound check, so it must be in the stored form
      // already.
      Services.publishService()
          .publish(
              Builders.publish()
                  .topic(deployment.outputTopic())
                  .qos(Qos.AT_LEAST_ONCE)
                  .payload(
                      ByteBuffer.wrap(stored.get(PUBLISH_TIMEOUT.toSeconds(), TimeUnit.SECONDS)))
                  .userProperty(SealedMqtt.MARK_PROPERTY, SealedMqtt.MARK_VERSION)
                  .build())
          .get(PUBLISH_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new EngineException("its output cannot be published: " + Causes.describe(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new EngineException("the run was closed", e);
    }
  }

  @Override
  public void onWindowsClosed(Duration delay) {
    windowDelay.update(delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public synchronized void onLoss(String what) {
    losses.inc();
    if (System.nanoTime() - nextLossLogAtNanos < 0) {
      unloggedLosses++;
      return;
    }
    LOG.warn(
        "In the query {}, {}{}",
        deployment.name(),
        what,
        unloggedLosses == 0 ? "" : " (and " + unloggedLosses + " more losses since the last line)");
    unloggedLosses = 0;
    nextLossLogAtNanos = System.nanoTime() + LOSS_LOG_INTERVAL.toNanos();
  }

  @Override
  public void close() {
    clients.forEach(LocalClient::close);
  }
}

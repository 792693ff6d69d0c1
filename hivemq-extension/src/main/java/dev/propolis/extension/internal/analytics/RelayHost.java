package dev.propolis.extension.internal.analytics;

import com.codahale.metrics.Timer;
import com.hivemq.extension.sdk.api.packets.general.Qos;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.builder.Builders;
import dev.propolis.engine.EngineException;
import dev.propolis.engine.QueryEngine;
import dev.propolis.engine.kept.KeptRun;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.sealed.LocalClient;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.query.internal.manifest.Deployment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The stream TA's way in and out: through the relay, and on to subscribers as any sealed message
 * goes.
 */
final class RelayHost implements QueryEngine.Host, KeptRun.Relay, AutoCloseable {

  private static final Duration PUBLISH_TIMEOUT = Duration.ofMinutes(1);

  private final Deployment deployment;
  private final Relay relay;
  private final Map<Integer, LocalClient> clients = new ConcurrentHashMap<>();
  private final Losses losses;
  private final Timer windowDelay;

  RelayHost(QueryEnvironment environment, Deployment deployment, Losses losses) {
    this.deployment = deployment;
    this.losses = losses;
    relay = environment.relay();
    windowDelay = environment.metrics().timer("propolis.query.window.delay");
  }

  @Override
  public void open(int worker, String topic, byte[] storedEnvelope, KeptRun.Opening answer) {
    clientOf(worker)
        .open(topic, storedEnvelope, answer::onOpened, answer::onRefused, answer::onFailed);
  }

  private LocalClient clientOf(int worker) {
    return clients.computeIfAbsent(
        worker, first -> new LocalClient(relay, deployment.principal(), worker));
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
                  .userProperty(SealedMqtt.SEALED_PROPERTY, SealedMqtt.SEALED_VERSION)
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
  public void onLoss(String what) {
    losses.note(what);
  }

  @Override
  public void close() {
    clients.values().forEach(LocalClient::close);
  }
}

package dev.propolis.client.internal.queries;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.Keyring;
import dev.propolis.client.internal.support.Threads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** Sends the heartbeats that {@link Sources} finds due. Those of an outage do not pile up. */
public final class Heartbeats {
  private static final long LONGEST_SLEEP = 1000;

  private final Sources sources;
  private final Keyring keyring;
  private final Function<Message, CompletableFuture<?>> sender;
  private final Set<String> underWay = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean started = new AtomicBoolean();

  public Heartbeats(
      Sources sources, Keyring keyring, Function<Message, CompletableFuture<?>> sender) {
    this.sources = sources;
    this.keyring = keyring;
    this.sender = sender;
  }

  /** Does nothing the second time. */
  public void start() {
    if (started.compareAndSet(false, true)) {
      Threads.POOL.execute(this::beat);
    }
  }

  private void beat() {
    if (sources.hasStopped()) {
      return;
    }
    Credentials credentials = keyring.latest();
    long sleep = LONGEST_SLEEP;
    if (credentials.sealingKey() != null) {
      sources.takeDueHeartbeats(credentials.grant().policy()).stream()
          .filter(underWay::add)
          .forEach(topic -> send(topic, credentials));
      sleep =
          Math.min(sleep, sources.nextHeartbeatAt() - credentials.time().estimate().toEpochMilli());
    }
    Threads.after(Duration.ofMillis(Math.max(1, sleep))).execute(this::beat);
  }

  /** One that is lost is a gap, so it goes at QoS 1 if the client's rules allow that. */
  private void send(String topic, Credentials credentials) {
    Message.Builder heartbeat = Message.builder(topic).sealedOnly();
    AccessToken token = credentials.access();
    if (token != null && !token.limits().permit(heartbeat.build(), credentials.grant().policy())) {
      heartbeat.qos(Qos.AT_MOST_ONCE);
    }
    var unused =
        sender.apply(heartbeat.build()).whenComplete((done, failure) -> underWay.remove(topic));
  }
}

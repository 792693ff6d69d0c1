package dev.propolis.it.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.replay.Arrival;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import java.time.Duration;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** An actor that is the Java client. */
final class JavaActor extends Actor {
  private final Queue<ClientEvent> events = new ConcurrentLinkedQueue<>();
  private final int port;

  /** One object, since a second subscribe with another would add a handler. */
  private final Consumer<ReceivedMessage> handler = this::receive;

  private PropolisClient client;

  JavaActor(Principal principal, int port) {
    super(principal);
    this.port = port;
  }

  @Override
  boolean isHere() {
    return client != null;
  }

  @Override
  void arrive() {
    client =
        Principal.connect(
            principal
                .builder()
                .broker("127.0.0.1", port)
                .persistentSession(Duration.ofHours(1), handler)
                .onEvent(this::hear));
  }

  @Override
  void subscribe(String filter, Qos qos) {
    client.subscribe(filter, qos, handler);
  }

  @Override
  void unsubscribe(String filter) {
    client.unsubscribe(filter);
  }

  @Override
  CompletableFuture<Void> publish(Message message) {
    return client.async().publish(message);
  }

  @Override
  void renew() {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Program.PATIENCE)
        .ignoreException(ExecutionException.class)
        .untilAsserted(
            () -> client.async().renew().get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS));
  }

  @Override
  Collection<?> heard() {
    return events;
  }

  @Override
  void verifyEvents() {
    assertThat(events.stream().map(ClientEvent::kind))
        .as("events")
        .doesNotContain(
            ClientEvent.Kind.STOPPED, ClientEvent.Kind.HANDLER_FAILED, ClientEvent.Kind.TOO_OLD);
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private void receive(ReceivedMessage received) {
    Message message = received.message();
    arrivals.add(
        new Arrival(
            Integer.parseInt(message.userProperties().get(0).getValue()),
            message.retain(),
            message.qos(),
            received.protection().label(),
            message.topic()));
  }

  private void hear(ClientEvent event) {
    events.add(event);
    if (event.kind() == ClientEvent.Kind.CONNECTION_LOST
        || event.kind() == ClientEvent.Kind.RECONNECTED) {
      onOutage();
    }
  }
}

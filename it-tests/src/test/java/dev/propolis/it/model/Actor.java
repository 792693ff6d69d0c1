package dev.propolis.it.model;

import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A client with a lasting session, which comes and goes. */
final class Actor implements AutoCloseable {
  /** A message as it has arrived. */
  record Arrival(int number, boolean retained, Qos qos, String protection, String topic) {}

  final Principal principal;
  final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  final Queue<ClientEvent> events = new ConcurrentLinkedQueue<>();
  private final int port;
  private final AtomicInteger outages = new AtomicInteger();

  /** One object, since a second subscribe with another would add a handler. */
  private final Consumer<ReceivedMessage> handler = this::receive;

  private PropolisClient client;

  Actor(Principal principal, int port) {
    this.principal = principal;
    this.port = port;
  }

  boolean isHere() {
    return client != null;
  }

  PropolisClient client() {
    return client;
  }

  /** Returns a number that rises when the connection is lost, and with it what has QoS 0. */
  int outages() {
    return outages.get();
  }

  /** Starts a new client, as a program that is run again does. */
  void arrive() {
    client =
        Principal.connect(
            principal
                .builder()
                .broker("127.0.0.1", port)
                .persistentSession(Duration.ofHours(1), handler)
                .onEvent(this::hear));
  }

  void subscribe(String filter, Qos qos) {
    client.subscribe(filter, qos, handler);
  }

  /**
   * Returns once the broker has a new token of this client's, however long either server has been
   * away.
   */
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
      outages.incrementAndGet();
    }
  }
}

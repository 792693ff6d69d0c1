package dev.propolis.it.model;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.it.support.Principal;
import java.io.IOException;
import java.util.Collection;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A client with a lasting session, which comes and goes. */
abstract class Actor implements AutoCloseable {
  /** A message as it has arrived. */
  record Arrival(int number, boolean retained, Qos qos, String protection, String topic) {}

  final Principal principal;
  final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private final AtomicInteger outages = new AtomicInteger();

  Actor(Principal principal) {
    this.principal = principal;
  }

  abstract boolean isHere();

  /** Starts a new client, as a program that is run again does. */
  abstract void arrive() throws IOException;

  abstract void subscribe(String filter, Qos qos);

  abstract void unsubscribe(String filter);

  abstract CompletableFuture<Void> publish(Message message);

  /**
   * Returns once the broker has a new token of this client's, however long either server has been
   * away.
   */
  abstract void renew();

  /** Returns what it has been told beside messages. */
  abstract Collection<?> heard();

  /** Checks that it has not been stopped, and has dropped no message as too old or unhandled. */
  abstract void verifyEvents() throws IOException;

  @Override
  public abstract void close();

  /** Returns a number that rises when the connection is lost, and with it what has QoS 0. */
  final int outages() {
    return outages.get();
  }

  final void onOutage() {
    outages.incrementAndGet();
  }
}

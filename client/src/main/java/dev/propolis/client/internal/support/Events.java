package dev.propolis.client.internal.support;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells the application of events. */
public final class Events {
  private final Consumer<ClientEvent> listener;
  private final Executor executor = new SerialExecutor();
  private final AtomicLong losses = new AtomicLong();

  public Events(Consumer<ClientEvent> listener) {
    this.listener = listener;
  }

  /** The listener of an application that has set none. */
  public static void log(ClientEvent event) {
    System.getLogger("dev.propolis.client.PropolisClient")
        .log(System.Logger.Level.WARNING, event::toString);
  }

  /** Reports on a message from the handlers' thread, so that it comes just before that message. */
  public void aboutMessage(ClientEvent event) {
    tell(event);
  }

  public void aboutMessage(ClientEvent.Kind kind, String topic, String detail) {
    tell(new ClientEvent(kind, topic, detail));
  }

  /** Reports on the connection from any thread, without blocking it. */
  public void report(ClientEvent event) {
    if (event.kind() == ClientEvent.Kind.CONNECTION_LOST
        || event.kind() == ClientEvent.Kind.QUEUE_OVERFLOW) {
      losses.incrementAndGet();
    }
    executor.execute(() -> tell(event));
  }

  public void report(ClientEvent.Kind kind, @Nullable String topic, String detail) {
    report(new ClientEvent(kind, topic, detail));
  }

  public void report(ClientEvent.Kind kind, PropolisException cause) {
    report(new ClientEvent(kind, null, cause));
  }

  /** Returns how many lost connections and full queues have been reported. */
  public long losses() {
    return losses.get();
  }

  private synchronized void tell(ClientEvent event) {
    try {
      listener.accept(event);
    } catch (Throwable e) {
      log(event);
    }
  }
}

package dev.propolis.client.internal.support;

import java.util.concurrent.Semaphore;

/** Holds a sender back while too many messages, or too many bytes of them, are on their way. */
public final class Window {
  /** Half of what a client lets wait. */
  private static final int MAX_BYTES = 128 << 20;

  private final int messages;
  private final Semaphore room;

  public Window(int messages) {
    this.messages = messages;
    room = new Semaphore(messages);
  }

  /** Waits for room for a message of this size, and returns what frees it. */
  public Runnable enter(int size) {
    int places = Math.min(messages, 1 + size / (MAX_BYTES / messages));
    room.acquireUninterruptibly(places);
    return () -> room.release(places);
  }

  public void awaitEmpty() {
    enter(MAX_BYTES).run();
  }
}

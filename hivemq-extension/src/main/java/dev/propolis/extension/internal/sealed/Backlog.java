package dev.propolis.extension.internal.sealed;

import java.util.function.Consumer;

/**
 * Counts what a connection has waiting in a TA, and pauses its source when that is too much.
 * Thread-safe.
 */
final class Backlog {
  private static final int MAX_MESSAGES = 128;
  static final int MAX_BYTES = 1 << 20;

  private final Consumer<Boolean> pause;
  private int messages;
  private long bytes;
  private boolean paused;

  Backlog(Consumer<Boolean> pause) {
    this.pause = pause;
  }

  synchronized void add(int size) {
    messages++;
    bytes += size;
    if (messages >= MAX_MESSAGES || bytes >= MAX_BYTES) {
      paused = true;
      pause.accept(true);
    }
  }

  synchronized void remove(int size) {
    messages--;
    bytes -= size;
    if (paused && messages <= MAX_MESSAGES / 2 && bytes <= MAX_BYTES / 2) {
      paused = false;
      pause.accept(false);
    }
  }

  synchronized boolean isFull() {
    return paused;
  }

  synchronized boolean isEmpty() {
    return messages == 0;
  }
}

package dev.propolis.extension.internal.sealed;

import java.util.function.Consumer;

/** Counts what one direction of a connection has in the relay, and pauses its source when full. */
final class Backlog {
  private static final int MAX_MESSAGES = 128;
  private static final long MAX_BYTES = 1 << 20;

  private final Consumer<Boolean> pause;
  private int messages;
  private long bytes;
  private boolean paused;

  Backlog(Consumer<Boolean> pause) {
    this.pause = pause;
  }

  void add(int size) {
    messages++;
    bytes += size;
    if (messages >= MAX_MESSAGES || bytes >= MAX_BYTES) {
      paused = true;
      pause.accept(true);
    }
  }

  void remove(int size) {
    messages--;
    bytes -= size;
    if (paused && messages <= MAX_MESSAGES / 2 && bytes <= MAX_BYTES / 2) {
      paused = false;
      pause.accept(false);
    }
  }

  boolean isEmpty() {
    return messages == 0;
  }
}

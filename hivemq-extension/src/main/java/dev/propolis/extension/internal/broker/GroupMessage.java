package dev.propolis.extension.internal.broker;

/** A message of a share group, on its way to one member. Thread-safe. */
public interface GroupMessage {
  /** Returns the group as the broker names it: its share name, a slash, and its filter. */
  String group();

  /** Whether it was set aside before. */
  boolean hasWaited();

  /** Runs {@code step} once the broker is done with this delivery. At QoS 0 it is at once. */
  void whenDone(Runnable step);
}

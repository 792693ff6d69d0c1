package dev.propolis.protocol.internal.ace;

/** How the broker tells a client that it has dropped messages which were queued for it. */
public final class QueueOverflow {
  /** The User Property of a successful CONNACK or AUTH that has their number, in decimal. */
  public static final String PROPERTY = "propolis-dropped";

  private QueueOverflow() {}
}

package dev.propolis.client;

import dev.propolis.client.internal.support.Failures;
import java.time.Duration;

/** The message that the broker publishes if the connection ends without a goodbye. */
public final class Will {

  private final Message message;
  private final Duration delay;

  private Will(Message message, Duration delay) {
    this.message = message;
    this.delay = delay;
  }

  /** Returns a Will that is published at once. */
  public static Will of(Message message) {
    return new Will(message, Duration.ZERO);
  }

  /**
   * Returns a Will that waits this long, in whole seconds, or until the session ends. It is not
   * published if the client resumes its session before that. It needs MQTT 5.
   */
  public Will withDelay(Duration wait) {
    return new Will(
        message, wait.isZero() ? wait : Failures.checkedInterval("the Will's delay", wait));
  }

  /** Returns the message. */
  public Message message() {
    return message;
  }

  /** Returns the Will Delay Interval. */
  public Duration delay() {
    return delay;
  }
}

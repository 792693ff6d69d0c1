package dev.propolis.client.internal.server;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.wire.Causes;

/**
 * The cause of a failure where the authorization server has answered that it refuses the client for
 * now.
 */
public final class Suspension extends Exception {
  private static final long serialVersionUID = 1;

  public Suspension() {
    super(null, null, false, false);
  }

  /**
   * Whether the failure is that answer, and no outage, though the client goes on asking in both
   * cases.
   */
  public static boolean isCauseOf(PropolisException failure) {
    return Causes.has(failure, Suspension.class);
  }
}

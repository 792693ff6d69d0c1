package dev.propolis.client.internal.session;

import dev.propolis.client.internal.support.Backoff;

/**
 * When a session tries again to connect.
 *
 * @param afterLoss whether it does once it has been connected
 * @param atStart whether it does before that
 */
public record ReconnectSettings(boolean afterLoss, boolean atStart, Backoff.Delays delays) {
  public static final ReconnectSettings NEVER =
      new ReconnectSettings(false, false, Backoff.Delays.USUAL);
}

package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.policy.Action;
import java.time.Instant;
import java.util.function.BiPredicate;

/**
 * What a {@link Judge} has found a credential to say.
 *
 * @param rights whether the peer may publish to a topic, or read it
 */
public record Peer(String name, Key key, Instant expiresAt, BiPredicate<Action, String> rights) {
  /** The public key that a credential names. Two are equal if they are the same key. */
  public interface Key {
    boolean verifies(byte[] message, byte[] signature);
  }

  public boolean may(Action action, String topic) {
    return rights.test(action, topic);
  }
}

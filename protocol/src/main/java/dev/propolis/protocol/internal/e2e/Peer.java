package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.policy.Action;
import java.time.Instant;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Judge} has found a credential to say.
 *
 * @param rights whether the peer may publish to a topic, or read it
 * @param grant the credential, if that is one
 */
public record Peer(
    String name,
    Key key,
    Instant expiresAt,
    BiPredicate<Action, String> rights,
    @Nullable Grant grant) {
  public Peer(String name, Key key, Instant expiresAt, BiPredicate<Action, String> rights) {
    this(name, key, expiresAt, rights, null);
  }

  /** The public key that a credential names. Two are equal if they are the same key. */
  public interface Key {
    boolean verifies(byte[] message, byte[] signature);
  }

  public boolean may(Action action, String topic) {
    return rights.test(action, topic);
  }

  /** Returns when the right began. A certificate does not say, and gives the epoch. */
  public Instant since(Action action, String topic) {
    return grant == null ? Instant.EPOCH : grant.policy().startOf(action, topic);
  }
}

package dev.propolis.client.internal.transport;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Supplier;

/**
 * Which of the broker's addresses a session uses. It stays with one until that fails, so that its
 * short connections reach the same machine as its own.
 */
public final class Addresses {
  private final List<InetSocketAddress> all;
  private int current;

  public Addresses(Network network) {
    all = network.brokers();
  }

  public synchronized InetSocketAddress current() {
    return all.get(current);
  }

  /** Moves on to the next address if this failure may be the current one's alone, and says so. */
  public synchronized boolean onFailure(PropolisException cause) {
    if (!Failures.isBrokerAway(cause)) {
      return false;
    }
    current = (current + 1) % all.size();
    return true;
  }

  /** Blocks for an attempt at each address in turn, until one gets an answer. */
  public <T> T tryEach(Supplier<T> attempt) {
    for (int left = all.size() - 1; ; left--) {
      try {
        return attempt.get();
      } catch (RuntimeException e) {
        PropolisException cause = Failures.translate(e);
        if (!onFailure(cause) || left == 0) {
          throw cause;
        }
      }
    }
  }
}

package dev.propolis.proxy.internal.device;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Which device has each session, and how many may have one. Thread-safe. */
final class SessionOwners {
  /** A device that is logged in. */
  interface Owner {
    /** Closes its connection, and completes once the broker's has ended too. */
    CompletableFuture<Void> evict(Refusal cause);
  }

  private final long limit;
  private final Map<String, Owner> byClientId = new HashMap<>();

  SessionOwners(long limit) {
    this.limit = limit;
  }

  /**
   * Blocks until the session's earlier connection has ended. The broker would end that too, but
   * without the messages that it has yet to pass on, and with the session's files in use twice.
   * Throws a {@link Refusal} if there is no room for another session.
   */
  void takeOver(String clientId, Owner owner) {
    Owner earlier;
    synchronized (this) {
      if (byClientId.size() >= limit && !byClientId.containsKey(clientId)) {
        throw new Refusal(
            Refusal.QUOTA_EXCEEDED,
            "the proxy has " + limit + " devices, which is all that its heap can hold");
      }
      earlier = byClientId.put(clientId, owner);
    }
    if (earlier != null) {
      earlier
          .evict(new Refusal(Refusal.TAKEN_OVER, "another connection has this Client Identifier"))
          .join();
    }
  }

  synchronized void onEnded(String clientId, Owner owner) {
    byClientId.remove(clientId, owner);
  }

  synchronized List<Owner> all() {
    return List.copyOf(byClientId.values());
  }
}

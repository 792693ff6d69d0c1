package dev.propolis.proxy.internal.queries;

import java.util.HashMap;
import java.util.Map;

/**
 * Tells each connection when its client has another one here. The broker says so too, but its host
 * could keep quiet: a subscriber's heartbeats would then vouch for the client, while the host drops
 * what the other connection publishes. Thread-safe.
 */
public final class SharedClients {
  /** All but the first were told as they came. */
  private record Connections(int count, Runnable tellFirst) {}

  private final Map<String, Connections> byPrincipal = new HashMap<>();

  /** Call it before the connection publishes. {@code onShared} must not block. */
  public synchronized void add(String principal, Runnable onShared) {
    Connections others = byPrincipal.get(principal);
    if (others == null) {
      byPrincipal.put(principal, new Connections(1, onShared));
    } else {
      byPrincipal.put(principal, new Connections(others.count + 1, () -> {}));
      others.tellFirst.run();
      onShared.run();
    }
  }

  public synchronized void remove(String principal) {
    byPrincipal.computeIfPresent(
        principal,
        (same, all) -> all.count == 1 ? null : new Connections(all.count - 1, all.tellFirst));
  }
}

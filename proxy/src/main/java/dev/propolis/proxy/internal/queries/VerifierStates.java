package dev.propolis.proxy.internal.queries;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.Optional;

/**
 * Where each lasting session's verifiers stood at its last acknowledgement. They hold results in
 * the clear, so they stay in memory. Thread-safe.
 */
public final class VerifierStates {
  private static final int OVERHEAD = 512;

  private record Key(String clientId, String query) {}

  private final Cache<Key, Bytes> states =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / 32)
          .weigher((Key key, Bytes state) -> OVERHEAD + state.length())
          .build();

  Optional<Bytes> get(String clientId, String query) {
    return Optional.ofNullable(states.getIfPresent(new Key(clientId, query)));
  }

  void put(String clientId, String query, Bytes state) {
    states.put(new Key(clientId, query), state);
  }

  void remove(String clientId, String query) {
    states.invalidate(new Key(clientId, query));
  }
}

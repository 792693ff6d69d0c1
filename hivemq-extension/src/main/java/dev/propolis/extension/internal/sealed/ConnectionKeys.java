package dev.propolis.extension.internal.sealed;

import dev.propolis.protocol.internal.wire.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one connection uses. It holds them in its relay instance's {@link InstanceKeys},
 * and has the relay forget each one that no connection uses any more. Only the readers and {@link
 * #begin} may run off the connection's thread.
 */
final class ConnectionKeys {
  private final Supplier<InstanceKeys> instanceKeys;
  private final Consumer<ClientKey> forget;
  private volatile @Nullable ClientKey current;
  // What the client sent before its last hello was answered is still under this key.
  private volatile @Nullable ClientKey previous;
  private List<ClientKey> held = List.of();
  private boolean closed;

  ConnectionKeys(Supplier<InstanceKeys> instanceKeys, Consumer<ClientKey> forget) {
    this.instanceKeys = instanceKeys;
    this.forget = forget;
  }

  @Nullable ClientKey current() {
    return current;
  }

  Optional<ClientKey> withId(Bytes id) {
    for (ClientKey key : new ClientKey[] {current, previous}) {
      if (key != null && key.id().equals(id)) {
        return Optional.of(key);
      }
    }
    return Optional.empty();
  }

  /** Makes CONNECT's key usable at once. {@link #adopt} must follow. */
  void begin(ClientKey key) {
    current = key;
  }

  /** Takes a key that the relay has, or will be given with its first job. */
  void adopt(ClientKey key) {
    if (closed) {
      // The relay took the hello too late for the connection to use it.
      instanceKeys.get().hold(key);
      release(key);
      return;
    }
    ClientKey old = current;
    if (old == null || !old.id().equals(key.id())) {
      // A hello that is sent again after a reconnect can be older than CONNECT's.
      boolean newest = old == null || !key.grant().issuedAt().isBefore(old.grant().issuedAt());
      previous = newest ? old : key;
      current = newest ? key : old;
    }
    holdOnly(Stream.of(current, previous).flatMap(Stream::ofNullable).toList());
  }

  void close() {
    closed = true;
    holdOnly(List.of());
  }

  private void holdOnly(List<ClientKey> inUse) {
    inUse.forEach(key -> instanceKeys.get().hold(key));
    held.forEach(this::release);
    held = inUse;
  }

  private void release(ClientKey key) {
    if (instanceKeys.get().release(key)) {
      forget.accept(key);
    }
  }
}

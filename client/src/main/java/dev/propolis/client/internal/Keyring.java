package dev.propolis.client.internal;

import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The newest credentials, and the keys of earlier ones that deliveries may still be under. */
final class Keyring {
  // The broker seals under the last hello that it has taken, and a slow handler can lag behind
  // that.
  private static final int MAX_KEYS = 64;

  private final Map<Bytes, EnvelopeOpener> openers = new LinkedHashMap<>();
  private @Nullable Credentials latest;
  private boolean closed;

  synchronized void add(Credentials credentials) {
    latest = credentials;
    SealingKey key = credentials.sealingKey();
    if (key != null) {
      if (openers.size() == MAX_KEYS) {
        openers.remove(openers.keySet().iterator().next());
      }
      openers.put(key.hello().keyId(), key.opener());
    }
    notifyAll();
  }

  synchronized Credentials latest() {
    if (latest == null) {
      throw Failures.notConnected("the client has not connected yet");
    }
    return latest;
  }

  synchronized Optional<Credentials> latestIfAny() {
    return Optional.ofNullable(latest);
  }

  synchronized Optional<EnvelopeOpener> opener(Bytes keyId) {
    return Optional.ofNullable(openers.get(keyId));
  }

  /** Waits for a live grant, without which no topic's level is known. Empty once closed. */
  synchronized Optional<Credentials> awaitLive() {
    try {
      while (!closed && !latest().isLive()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
    return closed ? Optional.empty() : Optional.of(latest());
  }

  synchronized void close() {
    closed = true;
    openers.clear();
    notifyAll();
  }
}

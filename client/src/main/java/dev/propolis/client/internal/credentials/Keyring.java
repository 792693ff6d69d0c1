package dev.propolis.client.internal.credentials;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.wire.Bytes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The newest credentials, and the keys of earlier ones that deliveries may still be under. */
public final class Keyring {
  // The broker seals under the last hello that it has taken, and a slow handler can lag behind
  // that.
  private static final int MAX_KEYS = 64;

  private final Map<Bytes, EnvelopeOpener> openers = new LinkedHashMap<>();
  private @Nullable Credentials latest;
  private boolean closed;

  Keyring() {}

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

  public synchronized Credentials latest() {
    if (latest == null) {
      throw Failures.notConnected("the client has not connected yet");
    }
    return latest;
  }

  public synchronized Optional<Credentials> latestIfAny() {
    return Optional.ofNullable(latest);
  }

  public synchronized Optional<EnvelopeOpener> opener(Bytes keyId) {
    return Optional.ofNullable(openers.get(keyId));
  }

  /** Waits for a live grant, without which no topic's level is known. Empty once closed. */
  public synchronized Optional<Credentials> awaitLive() {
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

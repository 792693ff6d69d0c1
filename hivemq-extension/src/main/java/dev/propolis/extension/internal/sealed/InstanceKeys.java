package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keys that one relay instance's connections use, and where secure storage has them. Storage is
 * slow, so it is written only when the keys may not all fit the cache, and only while no message
 * waits. A key that it does not have comes back from its hello.
 */
final class InstanceKeys {
  private static final Logger LOG = LoggerFactory.getLogger(InstanceKeys.class);
  private static final Duration REST_AFTER_FAILURE = Duration.ofMinutes(10);

  private static final class Entry {
    final ClientKey key;
    int holders;
    int slot = -1;
    boolean saved;

    Entry(ClientKey key) {
      this.key = key;
    }
  }

  private final int firstSlot;
  private final int slotCount;
  private final int cachedKeys;
  private final Map<Bytes, Entry> entries = new HashMap<>();
  private final Set<Entry> unsaved = new LinkedHashSet<>();
  // The lowest free slot is taken, so storage grows only to the most keys in use at once.
  private final BitSet slotsInUse = new BitSet();
  private long nextSaveAtNanos = System.nanoTime();
  // A key takes less of the cache than its hello is long.
  private long helloBytes;

  InstanceKeys(int firstSlot, int slotCount, int cachedKeys) {
    this.firstSlot = firstSlot;
    this.slotCount = slotCount;
    this.cachedKeys = cachedKeys;
  }

  static InstanceKeys forInstance(int index, ExtensionConfig.Tee config) {
    int share = config.storesKeys() ? RelayBatch.STORAGE_SLOTS / config.instances() : 0;
    return new InstanceKeys(index * share, share, config.cachedKeys());
  }

  /** A client that reconnects can hold its key on two connections for a moment. */
  synchronized void hold(ClientKey key) {
    Entry entry = entries.computeIfAbsent(key.id(), id -> new Entry(key));
    if (entry.holders++ == 0) {
      helloBytes += key.hello().length;
      unsaved.add(entry);
    }
  }

  /** Returns whether nobody holds the key any more. */
  synchronized boolean release(ClientKey key) {
    Entry entry = requireNonNull(entries.get(key.id()));
    if (--entry.holders > 0) {
      return false;
    }
    entries.remove(key.id());
    helloBytes -= entry.key.hello().length;
    unsaved.remove(entry);
    if (entry.slot >= 0) {
      slotsInUse.clear(entry.slot);
    }
    return true;
  }

  /** Returns the operation that loads the key from storage, if that has it. */
  synchronized Optional<RelayOperation> load(ClientKey key) {
    return Optional.ofNullable(entries.get(key.id()))
        .filter(entry -> entry.saved)
        .map(entry -> RelayOperation.load(firstSlot + entry.slot, key.id()));
  }

  /** Storage was damaged or rolled back. */
  synchronized void onLost(ClientKey key) {
    Entry entry = entries.get(key.id());
    if (entry != null) {
      entry.saved = false;
      unsaved.add(entry);
    }
  }

  /**
   * OP-TEE kills a TA for some faults of storage, so one that has failed is not tried again soon.
   */
  synchronized void onFailure(String cause) {
    LOG.warn(
        "Propolis leaves secure storage alone for {} minutes, and restores keys from their hellos: {}",
        REST_AFTER_FAILURE.toMinutes(),
        cause);
    entries.values().forEach(entry -> onLost(entry.key));
    nextSaveAtNanos = System.nanoTime() + REST_AFTER_FAILURE.toNanos();
  }

  /** Returns how long until a key should be saved, or nothing if none should. */
  synchronized Optional<Duration> untilNextSave() {
    boolean wanted =
        (entries.size() > cachedKeys || helloBytes > RelayBatch.MAX_CACHED_BYTES)
            && !unsaved.isEmpty()
            && slotCount > 0;
    return wanted
        ? Optional.of(Duration.ofNanos(Math.max(0, nextSaveAtNanos - System.nanoTime())))
        : Optional.empty();
  }

  /**
   * Saves one key, if one is due. It runs on the instance's thread, and holds no lock meanwhile.
   */
  void saveNext(RelayChannel channel) throws IOException {
    Entry entry = takeDue();
    if (entry == null) {
      return;
    }
    long start = System.nanoTime();
    try {
      RelayStatus status =
          channel.call(RelayOperation.save(firstSlot + entry.slot, entry.key.hello())).status();
      onSaved(entry, status, System.nanoTime() - start);
    } catch (IOException e) {
      onFailure(Causes.describe(e));
      throw e;
    }
  }

  private synchronized @Nullable Entry takeDue() {
    if (!untilNextSave().equals(Optional.of(Duration.ZERO))) {
      return null;
    }
    Entry entry = unsaved.iterator().next();
    unsaved.remove(entry);
    if (entry.slot < 0) {
      int free = slotsInUse.nextClearBit(0);
      if (free == slotCount) {
        return null;
      }
      slotsInUse.set(free);
      entry.slot = free;
    }
    return entry;
  }

  private synchronized void onSaved(Entry entry, RelayStatus status, long tookNanos) {
    entry.saved = status == RelayStatus.OK;
    // A message that arrives during a write waits for it, so writes get at most half of the time.
    nextSaveAtNanos = System.nanoTime() + tookNanos;
    if (status == RelayStatus.INTERNAL || status == RelayStatus.NO_SPACE) {
      onFailure("it does not take a key");
    }
  }
}

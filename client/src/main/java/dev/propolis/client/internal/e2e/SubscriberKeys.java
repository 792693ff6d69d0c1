package dev.propolis.client.internal.e2e;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber's secrets: the keys of its offers, and the payload keys that it has been given. With
 * a {@link KeyFile} they outlast a restart, as a persistent session's queue does.
 */
public final class SubscriberKeys {
  private static final int MAX_OFFERS = 512;
  private static final int MAX_KEYS_PER_ORIGIN = 10_000;
  private static final long MAX_BYTES_PER_ORIGIN = 32L << 20;
  // A share group can bring a message long after later ones: when another member has given it up.
  private static final Duration TIME_FOR_STRAGGLERS = Duration.ofHours(1);

  private record Name(String topic, Bytes chain) {}

  private record Source(String origin, String topic, Bytes run) {}

  private final Duration maxMessageAge;
  private final long maxBytesPerOrigin;
  private final @Nullable KeyFile file;
  private final Map<Bytes, OwnOffer> offers = new LinkedHashMap<>();

  /**
   * Each publisher has its own budget, so that none can crowd out another's keys, or shadow them.
   */
  private final Map<String, Map<Name, HeldKey>> byOrigin = new HashMap<>();

  private final Map<Source, HeldKey> inUse = new HashMap<>();
  private final Map<String, Long> bytesByOrigin = new HashMap<>();
  private long appendedBytes;
  private List<TopicFilter> lastFilters = List.of();

  public SubscriberKeys(Duration maxMessageAge, @Nullable Path path) {
    this(maxMessageAge, path, MAX_BYTES_PER_ORIGIN);
  }

  SubscriberKeys(Duration maxMessageAge, @Nullable Path path, long maxBytesPerOrigin) {
    this.maxBytesPerOrigin = maxBytesPerOrigin;
    this.maxMessageAge = maxMessageAge;
    file = path == null ? null : new KeyFile(path);
    if (file != null) {
      file.read(this::put, this::put);
    }
  }

  synchronized List<TopicFilter> lastFilters() {
    return lastFilters;
  }

  synchronized boolean hasOffered() {
    return !offers.isEmpty();
  }

  /** Adds an offer, and drops the secrets that no acceptable message can need any more. */
  synchronized void add(OwnOffer made) {
    Instant now = made.offer().issuedAt();
    offers.values().removeIf(own -> keepUntil(own).isBefore(now));
    allKeys().stream().filter(key -> key.keepUntil.isBefore(now)).forEach(this::release);
    byOrigin.values().forEach(keys -> keys.values().removeIf(key -> key.keepUntil.isBefore(now)));
    byOrigin.values().removeIf(Map::isEmpty);
    put(made);
    rewriteFile();
  }

  synchronized Optional<OwnOffer> offer(Bytes hash) {
    return Optional.ofNullable(offers.get(hash));
  }

  /** A publisher stops using a key for us when the offer that it answered expires. */
  Instant keepUntil(OwnOffer answered) {
    return answered.offer().expiresAt().plus(maxMessageAge);
  }

  /** Adds a key. If it cannot be saved, it is held all the same, and this throws. */
  synchronized void add(HeldKey key) {
    HeldKey known =
        byOrigin
            .getOrDefault(key.origin, Map.of())
            .get(new Name(key.topic, key.contents.key().chain()));
    // A replayed delivery must not make the file grow.
    if (known != null
        && known.contents.key().step() <= key.contents.key().step()
        && !known.keepUntil.isBefore(key.keepUntil)) {
      return;
    }
    put(key);
    appendedBytes += key.size;
    // The file also holds the keys that have been dropped, and must stay small enough to be read.
    if (appendedBytes > maxBytesPerOrigin) {
      rewriteFile();
    } else if (file != null) {
      file.append(key);
    }
  }

  synchronized @Nullable HeldKey find(String topic, E2eRecord record) {
    HeldKey key =
        byOrigin
            .getOrDefault(record.provenance().origin(), Map.of())
            .get(new Name(topic, record.chain()));
    return key == null || record.step() < key.contents.key().step() ? null : key;
  }

  /** Notes that a publisher has moved on to this key, so that its earlier one can go. */
  @SuppressWarnings("ReferenceEquality")
  synchronized void onUsed(HeldKey key, Instant now) {
    Source source = new Source(key.origin, key.topic, key.contents.run());
    HeldKey earlier = inUse.get(source);
    if (earlier == key) {
      return;
    }
    if (earlier != null && earlier.contents.sequence() >= key.contents.sequence()) {
      key.keepUntil = Collections.max(List.of(key.keepUntil, now.plus(TIME_FOR_STRAGGLERS)));
      return;
    }
    inUse.put(source, key);
    if (earlier != null) {
      earlier.keepUntil = now.plus(TIME_FOR_STRAGGLERS);
    }
  }

  private void put(OwnOffer own) {
    offers.put(own.offer().hash(), own);
    lastFilters = own.offer().filters();
    if (offers.size() > MAX_OFFERS) {
      offers.remove(offers.keySet().iterator().next());
    }
  }

  private void put(HeldKey key) {
    Map<Name, HeldKey> keys =
        byOrigin.computeIfAbsent(key.origin, first -> new LinkedHashMap<>(2, 0.75f, true));
    Name name = new Name(key.topic, key.contents.key().chain());
    HeldKey known = keys.get(name);
    if (known != null) {
      Instant keepUntil = Collections.max(List.of(known.keepUntil, key.keepUntil));
      // An earlier step opens all that a later one does.
      if (known.contents.key().step() <= key.contents.key().step()) {
        known.keepUntil = keepUntil;
        return;
      }
      key.keepUntil = keepUntil;
      release(known);
    }
    keys.put(name, key);
    bytesByOrigin.merge(key.origin, key.size, Long::sum);
    while (keys.size() > MAX_KEYS_PER_ORIGIN
        || bytesByOrigin.getOrDefault(key.origin, 0L) > maxBytesPerOrigin) {
      release(requireNonNull(keys.remove(keys.keySet().iterator().next())));
    }
  }

  private void release(HeldKey key) {
    inUse.remove(new Source(key.origin, key.topic, key.contents.run()), key);
    bytesByOrigin.computeIfPresent(
        key.origin, (origin, bytes) -> bytes == key.size ? null : bytes - key.size);
  }

  private List<HeldKey> allKeys() {
    return byOrigin.values().stream().flatMap(keys -> keys.values().stream()).toList();
  }

  private void rewriteFile() {
    if (file != null) {
      file.replace(offers.values(), allKeys());
      appendedBytes = 0;
    }
  }
}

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
  private static final Duration TIME_FOR_STRAGGLERS = Duration.ofMinutes(1);

  private record Name(String topic, Bytes chain) {}

  private record Source(String origin, String topic, Bytes run) {}

  private final Duration maxMessageAge;
  private final @Nullable KeyFile file;
  private final Map<Bytes, OwnOffer> offers = new LinkedHashMap<>();

  /**
   * Each publisher has its own budget, so that none can crowd out another's keys, or shadow them.
   */
  private final Map<String, Map<Name, HeldKey>> byOrigin = new HashMap<>();

  private final Map<Source, HeldKey> inUse = new HashMap<>();
  private List<TopicFilter> lastFilters = List.of();

  public SubscriberKeys(Duration maxMessageAge, @Nullable Path path) {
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
    byOrigin.values().forEach(keys -> keys.values().removeIf(key -> key.keepUntil.isBefore(now)));
    byOrigin.values().removeIf(Map::isEmpty);
    inUse.values().removeIf(key -> key.keepUntil.isBefore(now));
    put(made);
    if (file != null) {
      file.replace(
          offers.values(),
          byOrigin.values().stream().flatMap(keys -> keys.values().stream()).toList());
    }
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
    if (file != null) {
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
    if (earlier == key
        || (earlier != null && earlier.contents.sequence() >= key.contents.sequence())) {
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
    // An earlier step opens all that a later one does.
    keys.merge(
        new Name(key.topic, key.contents.key().chain()),
        key,
        (known, added) -> {
          HeldKey kept = known.contents.key().step() <= added.contents.key().step() ? known : added;
          kept.keepUntil = Collections.max(List.of(known.keepUntil, added.keepUntil));
          return kept;
        });
    if (keys.size() > MAX_KEYS_PER_ORIGIN) {
      HeldKey eldest = requireNonNull(keys.remove(keys.keySet().iterator().next()));
      inUse.remove(new Source(eldest.origin, eldest.topic, eldest.contents.run()), eldest);
    }
  }
}

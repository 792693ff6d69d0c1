package dev.propolis.extension.internal.activity;

import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The admitted connections. Their threads only note a change here; {@link Reporter} does the rest.
 */
public final class Roster {
  /** One connection. */
  public static final class Entry {
    final long id;
    final String client;
    final String clientId;
    final String address;
    final String proof;
    final Instant since;
    final AtomicBoolean hasSubscribed = new AtomicBoolean();

    private Entry(long id, String client, String clientId, Arrival arrival, Instant since) {
      this.id = id;
      this.client = client;
      this.clientId = clientId;
      address = arrival.address();
      proof = arrival.proof();
      this.since = since;
    }

    public void onSubscribed() {
      hasSubscribed.set(true);
    }
  }

  /**
   * Where a connection comes from, and how its CONNECT has proved possession of the token's key.
   */
  public record Arrival(String address, String proof) {
    /** The proof of a client that another extension answers for. */
    public static final String NO_PROOF = "none";
  }

  private final Map<String, Entry> byClientId = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  /**
   * Replaces the connection whose session this one takes over. {@code client} is empty without a
   * token.
   */
  public Entry enter(String client, String clientId, Arrival arrival, Instant now) {
    Entry entry = new Entry(ids.incrementAndGet(), client, clientId, arrival, now);
    byClientId.put(clientId, entry);
    return entry;
  }

  public void leave(Entry entry) {
    byClientId.remove(entry.clientId, entry);
  }

  /** Returns the principal that is connected under this identifier, which need not be its name. */
  public Optional<String> clientOf(String clientId) {
    return Optional.ofNullable(byClientId.get(clientId)).map(entry -> entry.client);
  }

  Collection<Entry> entries() {
    return byClientId.values();
  }
}

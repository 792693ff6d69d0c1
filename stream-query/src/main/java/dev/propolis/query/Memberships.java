package dev.propolis.query;

import static dev.propolis.query.ViolationException.Kind.FORGED;
import static dev.propolis.query.ViolationException.Kind.STALE_MEMBERSHIP;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** The verified versions of a query's membership, fetched as they are needed. */
final class Memberships {
  private static final Duration REFRESH = Duration.ofSeconds(10);

  private final VerifyingKey root;
  private final Verified<Manifest> manifest;
  private final IntFunction<List<byte[]>> after;
  private final NavigableMap<Integer, Membership> versions = new TreeMap<>();
  private Instant refreshed = Instant.EPOCH;

  Memberships(VerifyingKey root, Verified<Manifest> manifest, IntFunction<List<byte[]>> after) {
    this.root = root;
    this.manifest = manifest;
    this.after = after;
  }

  Membership get(long version) throws ViolationException {
    int wanted = (int) Math.min(version, Integer.MAX_VALUE);
    if (wanted > 0 && !versions.containsKey(wanted)) {
      fetch(wanted - 1);
    }
    Membership membership = versions.get(wanted);
    if (membership == null) {
      throw new ViolationException(
          STALE_MEMBERSHIP,
          "the TA uses membership " + version + ", which the server does not give");
    }
    return membership;
  }

  /** Returns the sources of all versions that the server still has. */
  List<Membership.Source> everySource() throws ViolationException {
    fetch(0);
    return versions.values().stream()
        .flatMap(version -> version.sources().stream())
        .distinct()
        .toList();
  }

  /**
   * Refuses a result that a later version should have governed, once the TA has had time for it.
   */
  void checkCurrent(int version, long lastWindow, Instant sentAt, Duration grace)
      throws ViolationException {
    if (Duration.between(refreshed, sentAt).abs().compareTo(REFRESH) >= 0) {
      fetch(versions.isEmpty() ? 0 : versions.lastKey());
      refreshed = sentAt;
    }
    for (Membership later : versions.tailMap(version, false).values()) {
      if (later.from() <= manifest.get().program().windows().start(lastWindow)
          && Duration.between(later.issuedAt(), sentAt).compareTo(grace) > 0) {
        throw new ViolationException(
            STALE_MEMBERSHIP,
            "a result uses membership %d, though %d was issued at %s"
                .formatted(version, later.version(), later.issuedAt()));
      }
    }
    versions.headMap(version).clear();
  }

  private void fetch(int version) throws ViolationException {
    try {
      for (byte[] encoded : after.apply(version)) {
        Membership membership = Membership.verify(encoded, root, manifest).get();
        versions.put(membership.version(), membership);
      }
    } catch (FormatException | NotAuthenticException e) {
      throw new ViolationException(FORGED, String.valueOf(e.getMessage()));
    }
  }
}

package dev.propolis.client.internal.server;

import dev.propolis.client.internal.credentials.ServerTime;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The authorization server's time, from the Date header of its last answer. */
public final class ServerClock {
  private volatile @Nullable ServerTime time;

  void set(ServerTime told) {
    time = told;
  }

  /** Returns the time, unless it was never told or a sleep has put it in doubt. */
  Optional<Instant> now() {
    return Optional.ofNullable(time).filter(told -> !told.isInDoubt()).map(ServerTime::earliest);
  }

  /** Returns a time that is surely past. */
  Instant floor() {
    return Optional.ofNullable(time).map(ServerTime::earliest).orElse(Instant.EPOCH);
  }
}

package dev.propolis.as.internal.limits;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.ConsumptionProbe;
import java.time.Duration;
import java.util.Optional;

/** A token bucket for each key. A minute's allowance can be used at once. */
public final class RateLimiter {
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final int MAX_KEYS = 100_000;

  private final int perMinute;

  /** A bucket that has rested for a period is full, and so as good as a new one. */
  private final Cache<String, Bucket> buckets =
      Caffeine.newBuilder().maximumSize(MAX_KEYS).expireAfterAccess(PERIOD).build();

  public RateLimiter(int perMinute) {
    this.perMinute = perMinute;
  }

  /** Takes one from the key's allowance, or returns how long it is until there is one. */
  public Optional<Duration> take(String key) {
    ConsumptionProbe probe =
        buckets.get(key, unused -> newBucket()).tryConsumeAndReturnRemaining(1);
    return probe.isConsumed()
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(probe.getNanosToWaitForRefill()));
  }

  void giveBack(String key) {
    buckets.get(key, unused -> newBucket()).addTokens(1);
  }

  private Bucket newBucket() {
    return Bucket.builder()
        .withNanosecondPrecision()
        .addLimit(limit -> limit.capacity(perMinute).refillGreedy(perMinute, PERIOD))
        .build();
  }
}

package dev.propolis.proxy.internal.login;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.propolis.protocol.internal.rate.TokenBucket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Slows guessing down. A device with a wrong password uses up its own allowance long before that of
 * its address, which a whole site may share.
 */
final class FailedLogins {

  private static final int IPV6_NETWORK_BYTES = 8;
  private static final Duration NAME_INTERVAL = Duration.ofSeconds(10);

  private record Limit(String key, int burst, Duration interval) {}

  private final Cache<String, TokenBucket> buckets =
      Caffeine.newBuilder().maximumSize(50_000).expireAfterAccess(Duration.ofMinutes(5)).build();
  private final LongSupplier nanos;

  FailedLogins(LongSupplier nanos) {
    this.nanos = nanos;
  }

  synchronized boolean areTooMany(InetAddress from, String name) {
    return limitsOf(from, name).anyMatch(this::isReached);
  }

  synchronized void add(InetAddress from, String name) {
    limitsOf(from, name).forEach(this::count);
  }

  /**
   * Returns whether a login is {@code known}, or false once too many have not been. The answer
   * tells a guesser as much as the server's would, also while that is down. A device with an old
   * secret uses up the allowance of its Client Identifier, and leaves that of the name to the
   * owner.
   */
  synchronized boolean recognizes(
      InetAddress from, String name, String clientIdSuffix, boolean known) {
    String key = "known " + networkOf(from) + " " + name;
    List<Limit> limits =
        List.of(
            new Limit(key, 20, NAME_INTERVAL),
            new Limit(clientIdSuffix + " " + key, 5, NAME_INTERVAL));
    if (limits.stream().anyMatch(this::isReached)) {
      return false;
    }
    if (!known) {
      limits.forEach(this::count);
    }
    return known;
  }

  private static Stream<Limit> limitsOf(InetAddress from, String name) {
    String network = networkOf(from);
    return Stream.of(
        new Limit(network, 100, Duration.ofMillis(500)),
        new Limit(network + " " + name, 5, NAME_INTERVAL));
  }

  private boolean isReached(Limit limit) {
    TokenBucket bucket = buckets.getIfPresent(limit.key());
    return bucket != null && bucket.isEmpty();
  }

  /** Only a failure makes a bucket, so logins that succeed take no room from those. */
  private void count(Limit limit) {
    buckets
        .get(limit.key(), first -> new TokenBucket(limit.burst(), limit.interval(), nanos))
        .take();
  }

  /** One IPv6 host usually has a whole /64 to choose its address from. */
  private static String networkOf(InetAddress from) {
    byte[] address = from.getAddress();
    return HexFormat.of().formatHex(address, 0, Math.min(address.length, IPV6_NETWORK_BYTES));
  }
}

package dev.propolis.proxy.internal.login;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.propolis.protocol.internal.rate.TokenBucket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Slows guessing down. A device with a wrong password uses up its own allowance long before that of
 * its address, which a whole site may share.
 */
final class FailedLogins {

  private static final int IPV6_NETWORK_BYTES = 8;

  private final Cache<String, TokenBucket> buckets =
      Caffeine.newBuilder().maximumSize(50_000).expireAfterAccess(Duration.ofMinutes(5)).build();
  private final LongSupplier nanos;

  FailedLogins(LongSupplier nanos) {
    this.nanos = nanos;
  }

  synchronized boolean areTooMany(InetAddress from, String name) {
    return bucketsOf(from, name).anyMatch(TokenBucket::isEmpty);
  }

  synchronized void add(InetAddress from, String name) {
    bucketsOf(from, name).forEach(TokenBucket::take);
  }

  private Stream<TokenBucket> bucketsOf(InetAddress from, String name) {
    // One IPv6 host usually has a whole /64 to choose its address from.
    byte[] address = from.getAddress();
    String network =
        HexFormat.of().formatHex(address, 0, Math.min(address.length, IPV6_NETWORK_BYTES));
    return Stream.of(
        buckets.get(network, first -> new TokenBucket(100, Duration.ofMillis(500), nanos)),
        buckets.get(
            network + " " + name, first -> new TokenBucket(5, Duration.ofSeconds(10), nanos)));
  }
}

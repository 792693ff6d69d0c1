package dev.propolis.client.internal.credentials;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The authorization server's time, counted on from one of its answers. The device's own date plays
 * no part.
 */
public final class ServerTime {
  private static final Duration LONGEST_UNNOTICED_SLEEP = Duration.ofSeconds(5);

  private final Instant issuedAt;
  private final Receipt receipt;
  private final LongSupplier nanos;

  /** The device's clocks when an answer came, and how long it had been awaited. */
  public record Receipt(long nanos, long wallMillis, Duration roundTrip) {
    public static Receipt now(long sentAtNanos) {
      long nanos = System.nanoTime();
      return new Receipt(nanos, System.currentTimeMillis(), Duration.ofNanos(nanos - sentAtNanos));
    }
  }

  public ServerTime(Instant issuedAt, Receipt receipt) {
    this(issuedAt, receipt, System::nanoTime);
  }

  public ServerTime(Instant issuedAt, Receipt receipt, LongSupplier nanos) {
    this.nanos = nanos;
    this.issuedAt = issuedAt;
    this.receipt = receipt;
  }

  /** For a client that has no server, and so only its own clock. */
  public static ServerTime ofOwnClock(Instant now) {
    return new ServerTime(now, Receipt.now(System.nanoTime()));
  }

  /** Returns a time that is not ahead of the server's. */
  public Instant earliest() {
    return issuedAt.plusNanos(nanos.getAsLong() - receipt.nanos());
  }

  /** Returns the time that a message is sent with. Without the sleep it would be dated back. */
  public Instant estimate() {
    Duration asleep = timeAsleep();
    return asleep.compareTo(LONGEST_UNNOTICED_SLEEP) > 0 ? earliest().plus(asleep) : earliest();
  }

  /** Returns a time that is not behind the server's: what a grant's expiry is held against. */
  public Instant latest() {
    return earliest().plus(receipt.roundTrip()).plus(timeAsleep());
  }

  /**
   * Whether the device has slept, or its clock was set, for long enough that we should ask again.
   */
  public boolean isInDoubt() {
    return timeAsleep().compareTo(LONGEST_UNNOTICED_SLEEP) > 0;
  }

  /** The monotonic clock stands still while a device sleeps, but its wall clock does not. */
  private Duration timeAsleep() {
    long monotonicMillis = TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong() - receipt.nanos());
    return Duration.ofMillis(
        Math.max(0, System.currentTimeMillis() - receipt.wallMillis() - monotonicMillis));
  }
}

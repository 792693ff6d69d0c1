package dev.propolis.as;

import dev.propolis.as.internal.activity.ServerRefusals;
import dev.propolis.as.internal.audit.RefusalAudit;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that moves only when told to, and can act on the request that reads it. */
final class TestClock extends Clock {
  // Off the whole second, so that rounding shows.
  private final AtomicReference<Instant> now =
      new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.SECONDS).plusMillis(678));
  private final AtomicReference<Runnable> afterNextReading = new AtomicReference<>(() -> {});

  void advance(Duration duration) {
    now.updateAndGet(time -> time.plus(duration));
  }

  /** Runs {@code action} once, on the thread that next reads the clock. */
  void afterNextReading(Runnable action) {
    afterNextReading.set(action);
  }

  /** Returns the time without counting as a reading. */
  Instant peek() {
    return now.get();
  }

  @Override
  public Instant instant() {
    Instant reading = now.get();
    if (!isLoggingARefusal()) {
      afterNextReading.getAndSet(() -> {}).run();
    }
    return reading;
  }

  /** That comes after the answer, when the test may have gone on to its next request. */
  private static boolean isLoggingARefusal() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(5)
                    .anyMatch(
                        frame ->
                            frame.getClassName().equals(RefusalAudit.class.getName())
                                || frame.getClassName().equals(ServerRefusals.class.getName())));
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("the server works in UTC");
  }
}

package dev.propolis.engine;

import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.grant.Grant;
import java.util.concurrent.TimeUnit;

/**
 * The time of the last grant and what has passed since, as in the TA. It is never ahead of the
 * TA's.
 */
final class RunClock {
  private long millis;
  private long atNanos = System.nanoTime();

  /** Call it once the TA has the grant. */
  void onGrant(Verified<Grant> grant) {
    millis = grant.get().issuedAt().toEpochMilli();
    atNanos = System.nanoTime();
  }

  long now() {
    return millis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - atNanos);
  }
}

package dev.propolis.consumer.internal;

import dev.propolis.client.internal.session.Session;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The authorization server's time, as a session knows it. */
final class SessionClock extends Clock {
  private final Session session;

  SessionClock(Session session) {
    this.session = session;
  }

  @Override
  public Instant instant() {
    return session.now();
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    InstantSource source = session::now;
    return source.withZone(zone);
  }
}

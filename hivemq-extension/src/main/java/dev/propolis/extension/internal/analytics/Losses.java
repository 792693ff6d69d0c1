package dev.propolis.extension.internal.analytics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what one query has not used, and logs some of it. Thread-safe. */
final class Losses {
  private static final Logger LOG = LoggerFactory.getLogger(Losses.class);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

  private final String query;
  private final Counter counter;
  private long nextLineAtNanos = System.nanoTime();
  private long unlogged;

  Losses(String query, MetricRegistry metrics) {
    this.query = query;
    counter = metrics.counter("propolis.query.losses");
  }

  synchronized void note(String what) {
    counter.inc();
    if (System.nanoTime() - nextLineAtNanos < 0) {
      unlogged++;
      return;
    }
    LOG.warn(
        "In the query {}, {}{}",
        query,
        what,
        unlogged == 0 ? "" : " (and " + unlogged + " more losses since the last line)");
    unlogged = 0;
    nextLineAtNanos = System.nanoTime() + LOG_INTERVAL.toNanos();
  }
}

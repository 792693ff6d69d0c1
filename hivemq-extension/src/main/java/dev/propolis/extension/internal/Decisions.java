package dev.propolis.extension.internal;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every refusal, and logs as many as a flood of them leaves room for. */
public final class Decisions {
  private static final Logger LOG = LoggerFactory.getLogger("dev.propolis.decisions");
  private static final int MAX_LINES_PER_SECOND = 50;

  /** What was refused. */
  public enum Kind {
    CONNECT_REFUSED,
    PUBLISH_REFUSED,
    SUBSCRIBE_REFUSED,
    DELIVERY_SKIPPED,
    DISCONNECTED;

    String words() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  private final MetricRegistry metrics;
  private final Clock clock;
  private long second;
  private long linesThisSecond;

  public Decisions(MetricRegistry metrics, Clock clock) {
    this.metrics = metrics;
    this.clock = clock;
  }

  /** Records a decision about a client, and about {@code topic} if there is one. */
  public void record(Kind kind, String clientId, @Nullable String topic, String cause) {
    count(kind);
    if (mayLog()) {
      String where = topic == null ? "" : " on '" + Printable.of(topic) + "'";
      LOG.warn("Propolis: {} for '{}'{}: {}", kind.words(), Printable.of(clientId), where, cause);
    }
  }

  /** Counts a decision that is routine and needs no line. */
  public void count(Kind kind) {
    metrics.counter("propolis." + kind.words().replace(' ', '.')).inc();
  }

  private synchronized boolean mayLog() {
    long now = clock.instant().getEpochSecond();
    if (now != second) {
      second = now;
      linesThisSecond = 0;
    }
    if (++linesThisSecond == MAX_LINES_PER_SECOND + 1) {
      LOG.warn("Propolis: further decisions in this second are counted but not logged");
    }
    return linesThisSecond <= MAX_LINES_PER_SECOND;
  }
}

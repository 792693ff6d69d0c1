package dev.propolis.extension.internal.audit;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The audit log: one JSON object for each decision, under a logger of its own. All are counted. */
public final class Decisions {
  private static final Logger AUDIT = LoggerFactory.getLogger("dev.propolis.audit");
  private static final int VERSION = 1;
  private static final int MAX_LINES_PER_SECOND = 50;

  /** What was refused, or lost. */
  public enum Kind {
    CONNECT_REFUSED,
    PUBLISH_REFUSED,
    SUBSCRIBE_REFUSED,
    DELIVERY_SKIPPED,
    DISCONNECTED,
    WILL_WITHHELD,
    RETAINED_REMOVED,
    SESSION_REMOVED,
    QUEUE_OVERFLOW;

    private final String label = name().toLowerCase(Locale.ROOT);

    String label() {
      return label;
    }

    String metric() {
      return "propolis." + label().replace('_', '.');
    }
  }

  /**
   * Hears of each refusal that concerns a client, on the thread that has refused. It must not
   * block.
   */
  public interface Listener {
    void onRefusal(
        String event, String clientId, @Nullable String topic, Refusal refusal, Instant at);
  }

  /** Each kind and reason has its own allowance, so that a flood of one hides no other. */
  private static final class Allowance {
    private long second;
    private int lines;
    private long unlogged;

    /** Returns how many were left out before this one, or nothing if it is left out too. */
    synchronized OptionalLong take(long now) {
      if (now != second) {
        second = now;
        lines = 0;
      }
      if (lines == MAX_LINES_PER_SECOND) {
        unlogged++;
        return OptionalLong.empty();
      }
      lines++;
      long before = unlogged;
      unlogged = 0;
      return OptionalLong.of(before);
    }
  }

  private record Heading(Kind kind, RefusalReason reason) {}

  private final Map<Kind, Counter> counters = new EnumMap<>(Kind.class);
  private final Map<Heading, Allowance> allowances = new ConcurrentHashMap<>();
  private final MetricRegistry metrics;
  private final Counter routineSkips;
  private final Clock clock;

  private volatile Listener listener = (event, clientId, topic, refusal, at) -> {};

  public Decisions(MetricRegistry metrics, Clock clock) {
    this.metrics = metrics;
    routineSkips = metrics.counter(Kind.DELIVERY_SKIPPED.metric() + ".routine");
    this.clock = clock;
    for (Kind kind : Kind.values()) {
      counters.put(kind, metrics.counter(kind.metric()));
    }
  }

  public void listen(Listener heard) {
    listener = heard;
  }

  /** Records a refusal that concerns a client, and {@code topic} if there is one. */
  public void record(Kind kind, String clientId, @Nullable String topic, Refusal refusal) {
    requireNonNull(counters.get(kind)).inc();
    metrics.counter(kind.metric() + "." + refusal.reason().label()).inc();
    Instant now = clock.instant();
    if (!clientId.isEmpty()) {
      listener.onRefusal(kind.label(), clientId, topic, refusal, now);
    }
    OptionalLong unlogged =
        allowances
            .computeIfAbsent(new Heading(kind, refusal.reason()), heading -> new Allowance())
            .take(now.getEpochSecond());
    if (unlogged.isEmpty()) {
      return;
    }
    Map<String, Object> line = line(kind.label(), clientId);
    if (topic != null) {
      line.put("topic", Printable.of(topic));
    }
    line.put("reason", refusal.reason().label());
    line.put("cause", refusal.cause());
    if (unlogged.getAsLong() > 0) {
      line.put("unlogged_before", unlogged.getAsLong());
    }
    AUDIT.warn("{}", JSONObjectUtils.toJSONString(line));
  }

  /** Records that a connection now has a token's rights, and how it proved possession. */
  public void authenticated(String clientId, TokenClaims token, String proof) {
    metrics.counter("propolis.authenticated." + proof).inc();
    Map<String, Object> line = line("authenticated", clientId);
    line.put("principal", token.subject());
    line.put("token_id", Printable.of(token.id()));
    line.put("proof", proof);
    AUDIT.info("{}", JSONObjectUtils.toJSONString(line));
  }

  /** Counts a delivery that is skipped as a matter of routine, and needs no line. */
  public void countRoutineSkip() {
    requireNonNull(counters.get(Kind.DELIVERY_SKIPPED)).inc();
    routineSkips.inc();
  }

  private Map<String, Object> line(String event, String clientId) {
    Map<String, Object> line = new LinkedHashMap<>();
    line.put("v", VERSION);
    line.put("time", clock.instant().toString());
    line.put("event", event);
    line.put("client_id", Printable.of(clientId));
    return line;
  }
}

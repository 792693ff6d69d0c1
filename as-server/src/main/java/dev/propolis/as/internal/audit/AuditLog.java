package dev.propolis.as.internal.audit;

import dev.propolis.adminapi.internal.PeopleApi.AuditEvent;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.limits.RateLimiter;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.wire.Printable;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes one JSON line for each change and decision, and keeps the changes in the database too.
 * Nothing that it is given may hold a secret.
 */
@Service
public final class AuditLog {
  private static final Logger LINES = LoggerFactory.getLogger("dev.propolis.audit");
  private static final int VERSION = 1;
  private static final int REFUSAL_LINES_PER_MINUTE = 120;

  private final RateLimiter refusalLines = new RateLimiter(REFUSAL_LINES_PER_MINUTE);
  private final Map<String, AtomicLong> unlogged = new ConcurrentHashMap<>();
  private final AuditStore store;
  private final Clock clock;
  private final MeterRegistry meters;

  AuditLog(AuditStore store, Clock clock, MeterRegistry meters) {
    this.store = store;
    this.clock = clock;
    this.meters = meters;
  }

  /** Records a change by the caller whom Spring Security knows for this thread. */
  public void change(String event, String subject, String detail) {
    changes(event, Map.of(subject, detail));
  }

  /** Records the same kind of change to each of several subjects. */
  public void changes(String event, Map<String, String> detailsBySubject) {
    Authentication caller = SecurityContextHolder.getContext().getAuthentication();
    record(caller == null ? "the server" : caller.getName(), event, detailsBySubject);
  }

  /**
   * Belongs inside the change's {@link Ledger#commit}, so that both happen or neither does.
   *
   * @param detail a sentence in which other people's text has been made {@link Printable}
   */
  public void change(String actor, String event, String subject, String detail) {
    record(actor, event, Map.of(subject, detail));
  }

  private void record(String actor, String event, Map<String, String> detailsBySubject) {
    Instant now = clock.instant();
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            meters.counter("propolis.changes", "event", event).increment(detailsBySubject.size());
            detailsBySubject.forEach(
                (subject, detail) ->
                    LINES.info(
                        "{}",
                        line(now, event, Map.of("actor", actor, "subject", subject))
                            .put("detail", detail)));
          }
        });
    store.insert(now, Printable.of(actor), event, detailsBySubject);
  }

  /** Logs what an authenticated caller was granted. */
  public void decision(String event, Map<String, String> members) {
    meters.counter("propolis.decisions", "event", event).increment();
    LINES.info("{}", line(clock.instant(), event, members));
  }

  /**
   * Logs a refusal, unless there are so many that they could fill the disk. The event and the
   * reason must be the server's own words, since each pair has a counter.
   */
  public void refusal(String event, String reason, Map<String, String> members) {
    meters.counter("propolis.refusals", "event", event, "reason", reason).increment();
    String kind = event + " " + reason;
    AtomicLong skipped = unlogged.computeIfAbsent(kind, unused -> new AtomicLong());
    if (refusalLines.take(kind).isPresent()) {
      skipped.incrementAndGet();
      return;
    }
    ObjectNode line = line(clock.instant(), event, members).put("reason", reason);
    long before = skipped.getAndSet(0);
    LINES.info("{}", before == 0 ? line : line.put("unlogged_before", before));
  }

  /** Returns up to {@code limit} changes whose id is below {@code before}, the newest first. */
  public List<AuditEvent> page(AuditFilter filter, long before, int limit) {
    return store.page(filter, before, limit);
  }

  private static ObjectNode line(Instant time, String event, Map<String, String> members) {
    ObjectNode line =
        Json.object()
            .put("v", VERSION)
            .put("time", time.truncatedTo(ChronoUnit.MILLIS).toString())
            .put("event", event);
    new TreeMap<>(members).forEach((name, value) -> line.put(name, Printable.of(value)));
    return line;
  }
}

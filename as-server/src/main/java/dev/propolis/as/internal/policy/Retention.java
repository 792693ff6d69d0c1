package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Service;

/** Sets where retained messages outlive their token. */
@Service
public class Retention {
  private final TopicSettingsStore store;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  Retention(TopicSettingsStore store, Ledger ledger, Clock clock, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  /** Returns the filters that keep messages which were meant to end with their token. */
  public List<TopicFilter> set(TopicFilter filter, boolean keep) {
    List<TopicFilter> kept =
        ledger.commit(
            () -> {
              store.keepRetained(filter, keep, clock.instant());
              audit.change(
                  "retention_set",
                  filter.toString(),
                  "Retained messages under %s %s their token"
                      .formatted(Printable.of(filter.toString()), keep ? "outlive" : "end with"));
              return store.keptRetained();
            });

    return kept.stream().filter(other -> !keep && other.overlaps(filter)).toList();
  }
}

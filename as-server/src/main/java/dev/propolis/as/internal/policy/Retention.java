package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Sets where retained messages end with their token, and the exceptions to that. */
@Service
public class Retention {
  /** A setting. Where both kinds match a topic, {@code keep} wins. */
  public record Setting(TopicFilter filter, boolean keep) {}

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

  public List<Setting> list() {
    TopicSettings settings = store.current();
    return Stream.concat(
            settings.endRetained().stream().map(filter -> new Setting(filter, false)),
            settings.keepRetained().stream().map(filter -> new Setting(filter, true)))
        .toList();
  }

  /** Returns the settings that keep messages which were meant to end with their token. */
  public List<Setting> set(TopicFilter filter, boolean keep) {
    return ledger.commit(
        () -> {
          store.setRetention(filter, keep, clock.instant());
          audit.change(
              "retention_set",
              filter.toString(),
              "Retained messages under %s %s their token"
                  .formatted(Printable.of(filter.toString()), keep ? "outlive" : "end with"));
          return overlapping(filter).filter(other -> !keep && other.keep()).toList();
        });
  }

  /** Removes the filter's setting, and returns those that still apply to some of its topics. */
  public List<Setting> remove(TopicFilter filter) {
    return ledger.commit(
        () -> {
          store.removeRetention(filter, clock.instant());
          audit.change(
              "retention_removed",
              filter.toString(),
              "Removed the retention setting of " + Printable.of(filter.toString()));
          return overlapping(filter).toList();
        });
  }

  private Stream<Setting> overlapping(TopicFilter filter) {
    return list().stream().filter(other -> other.filter().overlaps(filter));
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.TopicApi.RetentionSetting;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Sets where retained messages end with their token, and the exceptions to that. */
@Service
public class Retention {

  private final TopicSettingsStore store;
  private final Ledger ledger;
  private final AuditLog audit;

  Retention(TopicSettingsStore store, Ledger ledger, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.audit = audit;
  }

  public List<RetentionSetting> list() {

    return where(filter -> true).toList();
  }

  /** Returns the settings that keep messages which were meant to end with their token. */
  public List<RetentionSetting> set(TopicFilter filter, boolean keep) {
    return ledger.commit(
        now -> {
          store.setRetention(filter, keep, now);
          audit.change(
              "retention_set",
              filter.toString(),
              "Retained messages under %s %s their token"
                  .formatted(Printable.of(filter.toString()), keep ? "outlive" : "end with"));
          return where(filter::overlaps).filter(other -> !keep && other.outlivesToken()).toList();
        });
  }

  /** Removes the filter's setting, and returns those that still apply to some of its topics. */
  public List<RetentionSetting> remove(TopicFilter filter) {
    return ledger.commit(
        now -> {
          store.removeRetention(filter, now);
          audit.change(
              "retention_removed",
              filter.toString(),
              "Removed the retention setting of " + Printable.of(filter.toString()));
          return where(filter::overlaps).toList();
        });
  }

  private Stream<RetentionSetting> where(Predicate<TopicFilter> wanted) {
    TopicSettings settings = store.current();
    return Stream.concat(
        settings.endRetained().stream()
            .filter(wanted)
            .map(filter -> new RetentionSetting(filter.toString(), false)),
        settings.keepRetained().stream()
            .filter(wanted)
            .map(filter -> new RetentionSetting(filter.toString(), true)));
  }
}

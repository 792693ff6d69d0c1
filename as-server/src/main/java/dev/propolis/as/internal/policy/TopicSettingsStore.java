package dev.propolis.as.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The tables of retention settings, and the revision that they share with the protections. Writes
 * belong inside {@link Ledger#commit}.
 */
@Repository
public class TopicSettingsStore {
  /** The feed sends all topic settings in one page, so this bounds that page. */
  private static final int MAX_FILTER_BYTES = 1024 * 1024;

  private static final String KEPT = "kept_retained";
  private static final String ENDED = "ended_retained";

  private final JdbcClient jdbc;
  private final ProtectionStore protections;
  private final Ledger ledger;

  TopicSettingsStore(JdbcClient jdbc, ProtectionStore protections, Ledger ledger) {
    this.jdbc = jdbc;
    this.protections = protections;
    this.ledger = ledger;
  }

  public TopicSettings current() {
    return new TopicSettings(protections.all(), filters(KEPT), filters(ENDED));
  }

  /** Returns the revision of the latest change to {@link #current}. */
  public long revision() {
    return jdbc.sql("SELECT topics_revision FROM ledger_lock").query(Long.class).single();
  }

  void protect(TopicFilter filter, ProtectionLevel level, boolean unsigned, Instant now) {
    protections.set(filter, level, unsigned, now);
    announce(now);
  }

  void setRetention(TopicFilter filter, boolean keep, Instant now) {
    deleteRetention(filter);
    jdbc.sql("INSERT INTO " + (keep ? KEPT : ENDED) + " (topic_filter) VALUES (?)")
        .param(filter.toString())
        .update();
    announce(now);
  }

  void removeRetention(TopicFilter filter, Instant now) {
    deleteRetention(filter);
    announce(now);
  }

  private void deleteRetention(TopicFilter filter) {
    for (String table : List.of(KEPT, ENDED)) {
      jdbc.sql("DELETE FROM " + table + " WHERE topic_filter = ?")
          .param(filter.toString())
          .update();
    }
  }

  private List<TopicFilter> filters(String table) {
    return jdbc.sql("SELECT topic_filter FROM " + table + " ORDER BY topic_filter")
        .query((row, index) -> Filters.fromStored(row.getString(1)))
        .list();
  }

  private void announce(Instant now) {
    TopicSettings settings = current();
    int size =
        Stream.of(
                settings.protections().stream().map(Protection::filter).toList(),
                settings.keepRetained(),
                settings.endRetained())
            .flatMap(List::stream)
            .mapToInt(filter -> filter.toString().getBytes(UTF_8).length)
            .sum();
    if (size > MAX_FILTER_BYTES) {
      throw Refusal.conflict(
          "The filters of all protections and retention settings can have "
              + MAX_FILTER_BYTES
              + " bytes together.");
    }
    jdbc.sql("UPDATE ledger_lock SET topics_revision = ?").param(ledger.announce(now)).update();
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of protections. Writes belong inside {@link Ledger#commit}. */
@Repository
public class ProtectionStore {
  private final JdbcClient jdbc;

  ProtectionStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public List<Protection> all() {
    return jdbc.sql("SELECT topic_filter, protection_level FROM protection ORDER BY topic_filter")
        .query(
            (row, index) ->
                Protection.ofLabel(
                        Filters.fromStored(row.getString("topic_filter")),
                        row.getString("protection_level"))
                    .orElseThrow())
        .list();
  }

  void set(TopicFilter filter, ProtectionLevel level, boolean unsigned, Instant now) {
    jdbc.sql("DELETE FROM protection WHERE topic_filter = ?").param(filter.toString()).update();
    if (level != ProtectionLevel.PLAIN) {
      jdbc.sql("INSERT INTO protection (topic_filter, protection_level, set_at) VALUES (?, ?, ?)")
          .params(
              filter.toString(),
              new Protection(filter, level, unsigned).label(),
              Columns.timestamp(now))
          .update();
    }
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.policy.Limits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The three columns in which a rule's limits are stored. */
final class LimitColumns {
  static final String NAMES = "max_qos, may_retain, share_groups";

  private LimitColumns() {}

  /** Adds the values of {@link #NAMES} as the statement's next parameters. */
  static JdbcClient.StatementSpec bind(JdbcClient.StatementSpec statement, Limits limits) {
    return statement.params(limits.maxQos(), limits.retain()).param(shareGroups(limits));
  }

  static String @Nullable [] shareGroups(Limits limits) {
    return limits.shareGroups().map(groups -> groups.toArray(String[]::new)).orElse(null);
  }

  static Limits read(ResultSet row) throws SQLException {
    return new Limits(
        row.getInt("max_qos"),
        row.getBoolean("may_retain"),
        Columns.optionalTexts(row, "share_groups").map(Set::copyOf));
  }
}

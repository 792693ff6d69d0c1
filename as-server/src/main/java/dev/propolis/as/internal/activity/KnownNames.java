package dev.propolis.as.internal.activity;

import dev.propolis.protocol.internal.policy.Names;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Finds which of the names in a report are clients. */
@Component
record KnownNames(JdbcClient jdbc) {
  Set<String> registered(Stream<String> names) {
    List<String> valid = valid(names);
    return valid.isEmpty()
        ? Set.of()
        : setOf(jdbc.sql("SELECT name FROM client WHERE name IN (:names)").param("names", valid));
  }

  /** Returns those that have had a token for this broker. */
  Set<String> knownTo(String audience, Stream<String> names) {
    List<String> valid = valid(names);
    // H2 would read all of the broker's rows for an IN on the key's second column.
    return valid.isEmpty()
        ? Set.of()
        : setOf(
            jdbc.sql(
                    "SELECT name FROM client WHERE name IN (:names) AND EXISTS (SELECT 1 FROM broker_client WHERE audience = :audience AND client_name = client.name)")
                .param("names", valid)
                .param("audience", audience));
  }

  private static List<String> valid(Stream<String> names) {
    return names.filter(Names::isValid).distinct().toList();
  }

  private static Set<String> setOf(JdbcClient.StatementSpec select) {
    return Set.copyOf(select.query((row, index) -> row.getString("name")).list());
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of clients' attributes. Writes belong inside {@link Ledger#commit}. */
@Repository
public class AttributeStore {
  private final JdbcClient jdbc;

  AttributeStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Returns the client's attributes in the order of their names. */
  public Map<String, String> of(String client) {
    return ofEach(List.of(client)).getOrDefault(client, Map.of());
  }

  /** Takes one of {@link Batches}. A client without attributes has no entry. */
  Map<String, Map<String, String>> ofEach(List<String> clients) {
    Map<String, Map<String, String>> attributes = new HashMap<>();
    jdbc.sql("SELECT * FROM client_attribute WHERE client_name IN (:names)")
        .param("names", clients)
        .query(
            row -> {
              String value = row.getString("level_text");
              if (!Attributes.isOneLevel(value)) {
                throw new IllegalStateException("a stored attribute is damaged");
              }
              attributes
                  .computeIfAbsent(row.getString("client_name"), client -> new TreeMap<>())
                  .put(row.getString("name"), value);
            });
    return attributes;
  }

  void set(String client, String name, String value) {
    delete(client, name);
    jdbc.sql("INSERT INTO client_attribute (client_name, name, level_text) VALUES (?, ?, ?)")
        .params(client, name, value)
        .update();
  }

  /** Returns whether the client had the attribute. */
  boolean delete(String client, String name) {
    return jdbc.sql("DELETE FROM client_attribute WHERE client_name = ? AND name = ?")
            .params(client, name)
            .update()
        > 0;
  }
}

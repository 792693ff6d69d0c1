package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.store.Ledger;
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
    Map<String, String> attributes = new TreeMap<>();
    jdbc.sql("SELECT name, level_text FROM client_attribute WHERE client_name = ?")
        .param(client)
        .query(
            row -> {
              attributes.put(row.getString("name"), row.getString("level_text"));
            });
    if (!attributes.values().stream().allMatch(Attributes::isOneLevel)) {
      throw new IllegalStateException("a stored attribute is damaged");
    }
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

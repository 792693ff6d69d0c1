package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of resource owners. Writes belong inside {@link Ledger#commit}. */
@Repository
public class ResourceOwnerStore {
  private final JdbcClient jdbc;

  ResourceOwnerStore(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** The time of this search can tell only of the token's hash, which is of no use. */
  public Optional<Authority.ResourceOwner> byToken(String token) {
    return owners(
            jdbc.sql("SELECT * FROM resource_owner WHERE secret_format = ? AND secret_hash = ?")
                .params(SecretHash.FORMAT, SecretHash.of(token).toByteArray()))
        .stream()
        .findFirst();
  }

  public Optional<Authority.ResourceOwner> find(String name) {
    return owners(jdbc.sql("SELECT * FROM resource_owner WHERE name = ?").param(name)).stream()
        .findFirst();
  }

  public List<Authority.ResourceOwner> all() {
    return owners(jdbc.sql("SELECT * FROM resource_owner ORDER BY name"));
  }

  void insert(Authority.ResourceOwner owner) {
    jdbc.sql(
            "INSERT INTO resource_owner (name, secret_format, secret_hash, subtrees) VALUES (?, ?, ?, ?)")
        .params(owner.name(), SecretHash.FORMAT, owner.token().toByteArray())
        .param(owner.subtrees().stream().map(TopicFilter::toString).toArray(String[]::new))
        .update();
  }

  /** Returns whether there was such an owner. */
  boolean delete(String name) {
    return jdbc.sql("DELETE FROM resource_owner WHERE name = ?").param(name).update() > 0;
  }

  private static List<Authority.ResourceOwner> owners(JdbcClient.StatementSpec select) {
    return select
        .query(
            (row, index) ->
                new Authority.ResourceOwner(
                    row.getString("name"),
                    Columns.texts(row, "subtrees").stream().map(Filters::fromStored).toList(),
                    Columns.secretHash(row)))
        .list();
  }
}

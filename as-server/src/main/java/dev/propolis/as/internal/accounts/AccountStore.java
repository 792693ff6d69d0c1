package dev.propolis.as.internal.accounts;

import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The table of accounts. Writes belong inside {@link Ledger#commit}. */
@Repository
record AccountStore(JdbcClient jdbc) {

  Optional<Account> find(String name) {
    return accounts(jdbc.sql("SELECT * FROM console_account WHERE name = ?").param(name)).stream()
        .findFirst();
  }

  List<Account> all() {
    return accounts(jdbc.sql("SELECT * FROM console_account ORDER BY name"));
  }

  void insert(Account account) {
    jdbc.sql("INSERT INTO console_account (name, owner_name, password_hash) VALUES (?, ?, ?)")
        .param(account.name())
        .param(account.owner().orElse(null))
        .param(account.passwordHash())
        .update();
  }

  /** Ends the account's sessions too, and returns whether there was such an account. */
  boolean delete(String name) {
    return jdbc.sql("DELETE FROM console_account WHERE name = ?").param(name).update() > 0;
  }

  private static List<Account> accounts(JdbcClient.StatementSpec select) {
    return select
        .query(
            (row, index) ->
                new Account(
                    row.getString("name"),
                    Optional.ofNullable(row.getString("owner_name")),
                    row.getString("password_hash")))
        .list();
  }
}

package dev.propolis.as.internal.console;

import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Database;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps what a person typed after the session's end, until the next login in that browser. It is in
 * the ended session's row, so a stranger can store nothing.
 */
@Repository
@WhenConsoleIsOn
record LateForms(JdbcClient jdbc, Database database) {
  void keep(String cookie, LateForm form) {
    database.inTurn(
        jdbc.sql("UPDATE console_session SET late_form = ? WHERE secret_hash = ?")
                .params(
                    JsonMapper.shared().writeValueAsString(form),
                    SecretHash.of(cookie).toByteArray())
            ::update);
  }

  boolean isKept(String cookie) {
    return jdbc.sql(
            "SELECT COUNT(*) > 0 FROM console_session WHERE secret_hash = ? AND late_form IS NOT NULL")
        .param(SecretHash.of(cookie).toByteArray())
        .query(Boolean.class)
        .single();
  }

  /**
   * Hands a kept form on to the browser's new session, if that is the same person's. Returns
   * whether it did.
   */
  boolean restore(String endedCookie, IssuedSecret newCookie) {
    return database.inTurn(
            jdbc.sql(
                        """
            UPDATE console_session SET restored_form =
                (SELECT ended.late_form FROM console_session ended WHERE ended.secret_hash = :ended)
            WHERE secret_hash = :fresh AND person IN (SELECT ended.person FROM console_session ended
                WHERE ended.secret_hash = :ended AND ended.late_form IS NOT NULL)
            """)
                    .param("ended", SecretHash.of(endedCookie).toByteArray())
                    .param("fresh", newCookie.hash().toByteArray())
                ::update)
        > 0;
  }

  Optional<LateForm> restoredTo(Person person) {
    return jdbc.sql(
            "SELECT restored_form FROM console_session WHERE secret_hash = ? AND restored_form IS NOT NULL")
        .param(person.session().secret().toByteArray())
        .query(String.class)
        .optional()
        .map(json -> JsonMapper.shared().readValue(json, LateForm.class));
  }
}

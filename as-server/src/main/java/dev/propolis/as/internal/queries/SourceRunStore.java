package dev.propolis.as.internal.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.stream.SourcePosition;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * The table of each client's latest run on each topic. Writes belong inside {@link Ledger#commit}.
 */
@Repository
record SourceRunStore(JdbcClient jdbc) {
  private static final int MAX_TOPICS_PER_CLIENT = 1000;
  private static final String OF_TOPIC = "client_name = ? AND audience = ? AND topic_hash = ?";

  /** A client's topic on one broker. */
  record Source(String client, String audience, String topic) {
    private List<Object> key() {
      return List.of(client, audience, Sha256.of(topic.getBytes(UTF_8)));
    }
  }

  record Run(String topic, Optional<SourcePosition> position, Instant changedAt) {}

  /** Returns the client's runs, the latest first. */
  List<Run> of(String client, String audience) {
    return jdbc.sql(
            "SELECT topic, stopped_at, changed_at FROM source_run WHERE client_name = ? AND audience = ? ORDER BY turn DESC")
        .params(client, audience)
        .query(SourceRunStore::read)
        .list();
  }

  boolean mayHaveUnrecorded(String client) {
    return jdbc.sql("SELECT COUNT(*) > 0 FROM unrecorded_source WHERE client_name = ?")
        .param(client)
        .query(Boolean.class)
        .single();
  }

  /** Returns the answer that this run has had, if it has begun already. */
  Optional<String> toldTo(Source source, byte[] run) {
    return jdbc.sql("SELECT told FROM source_run WHERE " + OF_TOPIC + " AND run = ?")
        .params(source.key())
        .param(run)
        .query(String.class)
        .optional();
  }

  void start(Source source, byte[] run, String told, Instant now) {
    String client = source.client();
    long turn =
        1
            + jdbc.sql("SELECT COALESCE(MAX(turn), 0) FROM source_run WHERE client_name = ?")
                .param(client)
                .query(Long.class)
                .single();
    jdbc.sql("DELETE FROM source_run WHERE " + OF_TOPIC).params(source.key()).update();
    jdbc.sql(
            "INSERT INTO source_run (client_name, audience, topic_hash, topic, run, told, changed_at, turn) VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
        .params(source.key())
        .params(source.topic(), run, told, Columns.timestamp(now), turn)
        .update();
    int forgotten =
        jdbc.sql(
                "DELETE FROM source_run WHERE client_name = :name AND turn <= (SELECT turn FROM source_run WHERE client_name = :name ORDER BY turn DESC OFFSET "
                    + MAX_TOPICS_PER_CLIENT
                    + " ROWS FETCH FIRST 1 ROW ONLY)")
            .param("name", client)
            .update();
    if (forgotten > 0 && !mayHaveUnrecorded(client)) {
      jdbc.sql("INSERT INTO unrecorded_source (client_name) VALUES (?)").param(client).update();
    }
  }

  /** Does nothing if another run has begun on the topic since. */
  void stop(Source source, byte[] run, SourcePosition position, Instant now) {
    jdbc.sql(
            "UPDATE source_run SET stopped_at = ?, changed_at = ? WHERE "
                + OF_TOPIC
                + " AND run = ?")
        .params(position.toByteArray(), Columns.timestamp(now))
        .params(source.key())
        .param(run)
        .update();
  }

  private static Run read(ResultSet row, int index) throws SQLException {

    return new Run(
        row.getString("topic"),
        Columns.parsed(row, "stopped_at", SourcePosition::parse),
        Columns.instant(row, "changed_at").orElseThrow());
  }
}

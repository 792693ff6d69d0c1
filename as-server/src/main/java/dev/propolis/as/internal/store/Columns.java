package dev.propolis.as.internal.store;

import static java.util.Objects.requireNonNull;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.wire.FormatException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.jdbc.support.KeyHolder;

/** Conversions for the column types that several tables share. */
public final class Columns {

  /** Turns a column's bytes into a value. */
  public interface Parser<T> {
    T parse(byte[] stored) throws FormatException;
  }

  private Columns() {}

  /** Returns a time as JDBC takes it, cut to the milliseconds that a grant can carry. */
  public static OffsetDateTime timestamp(Instant time) {
    return time.truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC);
  }

  public static Optional<Instant> instant(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(row.getObject(column, OffsetDateTime.class))
        .map(OffsetDateTime::toInstant);
  }

  /** Reads the columns {@code secret_format} and {@code secret_hash}. */
  public static SecretHash secretHash(ResultSet row) throws SQLException {
    return SecretHash.fromStored(row.getInt("secret_format"), row.getBytes("secret_hash"));
  }

  /** Reads a column in which an empty text means none. */
  public static Optional<String> unlessEmpty(ResultSet row, String column) throws SQLException {
    return Optional.of(row.getString(column)).filter(text -> !text.isEmpty());
  }

  public static List<String> texts(ResultSet row, String column) throws SQLException {
    return optionalTexts(row, column).orElseThrow();
  }

  public static Optional<List<String>> optionalTexts(ResultSet row, String column)
      throws SQLException {
    java.sql.Array array = row.getArray(column);
    return array == null
        ? Optional.empty()
        : Optional.of(Arrays.stream((Object[]) array.getArray()).map(String.class::cast).toList());
  }

  /** Runs an INSERT of one row, and returns the {@code id} that the database gives it. */
  public static long insertedId(JdbcClient.StatementSpec insert) {
    KeyHolder key = new GeneratedKeyHolder();
    insert.update(key, "id");
    return requireNonNull(key.getKey()).longValue();
  }

  /** Reads a column that holds one of our own formats, or NULL. */
  public static <T> Optional<T> parsed(ResultSet row, String column, Parser<T> parser)
      throws SQLException {
    byte[] stored = row.getBytes(column);
    try {
      return stored == null ? Optional.empty() : Optional.of(parser.parse(stored));
    } catch (FormatException e) {
      throw new IllegalStateException("a stored " + column + " is damaged", e);
    }
  }
}

package dev.propolis.as.internal.store;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Conversions for the column types that several tables share. */
public final class Columns {
  /** The format number of key material that is stored as it is, unencrypted. */
  public static final int RAW_KEY_FORMAT = 1;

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

  public static List<String> texts(ResultSet row, String column) throws SQLException {
    return List.of(row.getObject(column, String[].class));
  }

  /** Reads the column {@code public_key}, which holds an Ed25519 key. */
  public static VerifyingKey publicKey(ResultSet row) throws SQLException {
    try {
      return VerifyingKey.of(row.getBytes("public_key"));
    } catch (FormatException e) {
      throw new IllegalStateException("a stored public key is damaged", e);
    }
  }

  /** Reads the columns {@code key_format} and {@code key_material}. */
  public static byte[] keyMaterial(ResultSet row) throws SQLException {
    int format = row.getInt("key_format");
    if (format != RAW_KEY_FORMAT) {
      throw new IllegalStateException("a stored key has the unknown format " + format);
    }
    return row.getBytes("key_material");
  }
}

package dev.propolis.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A column of a stream or of a result. Names are compared exactly, case included. */
public record Column(String name, ColumnType type) {
  public static final int MAX_NAME_BYTES = 64;

  /** Throws {@link IllegalArgumentException} if the name is empty or too long. */
  public Column {
    if (name.isEmpty() || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException("a column's name has 1 to " + MAX_NAME_BYTES + " bytes");
    }
  }
}

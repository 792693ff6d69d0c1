package dev.propolis.protocol.stream;

/**
 * The type of a column.
 *
 * @param size the digits of a decimal, the most bytes of UTF-8 in a text, and otherwise 0
 * @param scale the digits of a decimal that follow its point, and otherwise 0
 */
public record ColumnType(Kind kind, int size, int scale) {
  public static final int MAX_DIGITS = 18;
  public static final int MAX_TEXT_BYTES = 256;
  public static final int DEFAULT_TEXT_BYTES = 64;

  /** A 32-bit integer. */
  public static final ColumnType INT = new ColumnType(Kind.INT, 0, 0);

  /** A 64-bit integer. */
  public static final ColumnType BIGINT = new ColumnType(Kind.BIGINT, 0, 0);

  /** Milliseconds since the Unix epoch. */
  public static final ColumnType TIMESTAMP = new ColumnType(Kind.TIMESTAMP, 0, 0);

  /** A finite IEEE 754 number of 64 bits. */
  public static final ColumnType DOUBLE = new ColumnType(Kind.DOUBLE, 0, 0);

  /** True or false. */
  public static final ColumnType BOOLEAN = new ColumnType(Kind.BOOLEAN, 0, 0);

  /** A type without its size and scale. */
  public enum Kind {
    INT,
    BIGINT,
    DECIMAL,
    TIMESTAMP,
    VARCHAR,
    DOUBLE,
    BOOLEAN
  }

  /** Throws {@link IllegalArgumentException} if the size or the scale does not suit the kind. */
  public ColumnType {
    switch (kind) {
      case DECIMAL ->
          require(
              size >= 1 && size <= MAX_DIGITS && scale >= 0 && scale <= size,
              "a DECIMAL has 1 to "
                  + MAX_DIGITS
                  + " digits, and no more than those after its point");
      case VARCHAR ->
          require(
              size >= 1 && size <= MAX_TEXT_BYTES && scale == 0,
              "a VARCHAR has 1 to " + MAX_TEXT_BYTES + " bytes");
      default -> require(size == 0 && scale == 0, kind + " has no size or scale");
    }
  }

  /** Returns the type of exact numbers with {@code scale} of their digits after the point. */
  public static ColumnType decimal(int digits, int scale) {
    return new ColumnType(Kind.DECIMAL, digits, scale);
  }

  /** Returns the type of texts of up to {@code bytes} bytes of UTF-8. */
  public static ColumnType varchar(int bytes) {
    return new ColumnType(Kind.VARCHAR, bytes, 0);
  }

  /** Returns the type as SQL spells it. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + size + "," + scale + ")";
      case VARCHAR -> "VARCHAR(" + size + ")";
      default -> kind.name();
    };
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}

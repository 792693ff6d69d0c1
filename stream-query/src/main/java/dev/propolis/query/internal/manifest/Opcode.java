package dev.propolis.query.internal.manifest;

/** The instructions of an expression, in the order of their codes. */
public enum Opcode {
  WORD,
  CONSTANT,
  WINDOW_START,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  MULDIV,
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_EQUAL,
  GREATER,
  GREATER_EQUAL,
  AND,
  OR,
  NOT,
  SELECT,
  WITHIN,
  LIKE,
  TO_DOUBLE,
  TO_INTEGER,
  DOUBLE_ADD,
  DOUBLE_SUBTRACT,
  DOUBLE_MULTIPLY,
  DOUBLE_DIVIDE,
  DOUBLE_REMAINDER,
  POWER,
  SQRT,
  FLOOR,
  ROUND,
  FIXED,
  TOTAL,
  SCATTER;

  @SuppressWarnings("EnumOrdinal")
  public int code() {
    return ordinal() + 1;
  }
}

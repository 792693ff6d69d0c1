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
  SELECT;

  @SuppressWarnings("EnumOrdinal")
  public int code() {
    return ordinal() + 1;
  }
}

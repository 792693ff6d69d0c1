package dev.propolis.query;

/** A query is refused. The message gives the line, the column and the cause. */
public final class QueryException extends Exception {
  private static final long serialVersionUID = 1;

  private final int line;
  private final int column;

  /** Makes a refusal of the text at that place. */
  public QueryException(int line, int column, String cause) {
    super("line " + line + ", column " + column + ": " + cause);
    this.line = line;
    this.column = column;
  }

  /** Returns the line of the fault, from 1. */
  public int line() {
    return line;
  }

  /** Returns the column of the fault, from 1. */
  public int column() {
    return column;
  }
}

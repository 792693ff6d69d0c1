package dev.propolis.query.internal.sql;

import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** A fault in a query's text. It is unchecked so that it can pass through the parser. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final int line;
  public final int column;

  Refusal(int line, int column, String cause) {
    super(cause);
    this.line = line;
    this.column = column;
  }

  Refusal(Token place, String cause) {
    this(place.getLine(), place.getCharPositionInLine() + 1, cause);
  }

  Refusal(ParserRuleContext place, String cause) {
    this(place.getStart(), cause);
  }
}

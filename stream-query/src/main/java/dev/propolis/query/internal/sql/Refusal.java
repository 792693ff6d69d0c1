package dev.propolis.query.internal.sql;

import dev.propolis.query.QueryException;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** A fault in a query's text. It is unchecked so that it can pass through the parser. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final QueryException reason;

  Refusal(Token place, String cause) {
    reason = new QueryException(place.getLine(), place.getCharPositionInLine() + 1, cause);
  }

  Refusal(ParserRuleContext place, String cause) {
    this(place.getStart(), cause);
  }

  QueryException reason() {
    return reason;
  }
}

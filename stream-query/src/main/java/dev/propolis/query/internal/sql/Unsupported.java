package dev.propolis.query.internal.sql;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.Token;

/** Names what other dialects of SQL have, and this one has not. */
final class Unsupported {
  private static final int TOKENS_BACK = 3;
  private static final String USE_PATH = "; declare a column with PATH '$.a.b[0]'";
  private static final String ONE_SELECT = "; a query is its declarations and one SELECT";

  /**
   * By their one or two tokens. These are stray signs, or the parser would take them as aliases.
   */
  private static final Map<String, String> ANYWHERE =
      Map.ofEntries(
          entry("| |", "joining texts with || is not supported"),
          entry("|", "the bitwise operator | is not supported"),
          entry("&", "the bitwise operator & is not supported"),
          entry("^", "the operator ^ is not supported; use POWER"),
          entry("~", "regular expressions are not supported; use LIKE"),
          entry("[", "arrays are not supported" + USE_PATH),
          entry("{", "structures are not supported" + USE_PATH),
          entry("`", "names in backticks are not supported; use double quotes"),
          entry("anti join", "ANTI JOIN is not supported; use LEFT JOIN and IS NULL"),
          entry("asof join", "ASOF JOIN is not supported"),
          entry("asof left", "ASOF JOIN is not supported"),
          entry("natural join", "NATURAL JOIN is not supported; use ON"),
          entry("semi join", "SEMI JOIN is not supported; join with a SELECT DISTINCT"),
          entry("isnull from", "ISNULL is not supported; use IS NULL"),
          entry("notnull from", "NOTNULL is not supported; use IS NOT NULL"));

  /** These words can be names too, so they count only just before a fault. */
  private static final Map<String, String> NEAR_A_FAULT =
      Map.ofEntries(
          entry("- >", "the operator -> is not supported" + USE_PATH),
          entry("* *", "the operator ** is not supported; use POWER"),
          entry("/ /", "the operator // is not supported; use FLOOR(a / b)"),
          entry("at time", "AT TIME ZONE is not supported; a window can take a time zone"),
          entry("by all", "BY ALL is not supported; name the columns"),
          entry("create view", "CREATE VIEW is not supported; use WITH"),
          entry("delete", "DELETE is not supported" + ONE_SELECT),
          entry("distinct on", "DISTINCT ON is not supported; use QUALIFY ROW_NUMBER()"),
          entry("drop", "DROP is not supported" + ONE_SELECT),
          entry("except", "EXCEPT is not supported"),
          entry("exclude", "EXCLUDE is not supported; name the columns"),
          entry("exists", "EXISTS is not supported; use a join"),
          entry("extract", "EXTRACT is not supported"),
          entry("glob", "GLOB is not supported; use LIKE"),
          entry("grouping sets", "GROUPING SETS is not supported; use UNION ALL"),
          entry("ignore nulls", "IGNORE NULLS is not supported; use FILTER or WHERE"),
          entry("ilike", "ILIKE is not supported; use LIKE"),
          entry("insert", "INSERT is not supported" + ONE_SELECT),
          entry("intersect", "INTERSECT is not supported; use a join"),
          entry("interval", "INTERVAL is not supported; a time minus a time gives milliseconds"),
          entry("into", "INTO is not supported; the output topic is set when a query is deployed"),
          entry("left (", "the function LEFT is not supported; use LIKE"),
          entry("nulls first", "NULLS FIRST is not supported; NULL sorts last"),
          entry("nulls last", "NULLS LAST is not supported; NULL sorts last anyway"),
          entry("offset", "OFFSET is not supported"),
          entry("( when", "OVER (WHEN ...) is not supported; use WHERE"),
          entry("range between", "a frame with RANGE is not supported"),
          entry("recursive", "WITH RECURSIVE is not supported"),
          entry("regexp", "regular expressions are not supported; use LIKE"),
          entry("replace (", "REPLACE is not supported"),
          entry("right (", "the function RIGHT is not supported; use LIKE"),
          entry("rows", "a frame with ROWS is not supported"),
          entry("select top", "TOP is not supported; use LIMIT"),
          entry("similar to", "SIMILAR TO is not supported; use LIKE"),
          entry("struct (", "STRUCT is not supported" + USE_PATH),
          entry("array (", "ARRAY is not supported" + USE_PATH),
          entry("try_cast", "TRY_CAST is not supported; guard a CAST with CASE"),
          entry("update", "UPDATE is not supported" + ONE_SELECT),
          entry("using (", "USING is not supported; use ON"),
          entry("values (", "VALUES is not supported; use CASE"),
          entry("window", "a named WINDOW is not supported; write it out after OVER"),
          entry("with time", "WITH TIME ZONE is not supported; use TIMESTAMP"));

  private Unsupported() {}

  /** Refuses the token if it starts something that is never supported. */
  static void check(List<Token> tokens, Token token) {
    refuseIfIn(ANYWHERE, tokens, token.getTokenIndex());
  }

  /** Refuses what the parser has stopped in, if that has a name. */
  static void explain(List<Token> tokens, Token fault) {
    int place = fault.getTokenIndex();
    for (int i = Math.max(0, place - TOKENS_BACK); i <= place; i++) {
      refuseIfIn(NEAR_A_FAULT, tokens, i);
    }
    for (int i = place - 1; i <= place + 1; i++) {
      if (text(tokens, i).equals("like") && tokens.get(i + 1).getType() != SqlLexer.STRING) {
        throw new Refusal(
            tokens.get(i),
            "LIKE with a computed pattern is not supported; write it in single quotes");
      }
    }
    String before = text(tokens, place - 1);
    if (before.equals("(") && fault.getType() == SqlLexer.SELECT) {
      throw new Refusal(fault, "a subquery in an expression is not supported; join it in FROM");
    } else if (before.equals("(") && text(tokens, place - TOKENS_BACK).equals("stream")) {
      throw new Refusal(fault, "a stream without columns is not supported; declare those you read");

    } else if (before.equals("over")) {
      throw new Refusal(fault, "a named WINDOW is not supported; write it out after OVER");
    } else if (fault.getText().equals(".") && text(tokens, place - 2).equals(".")) {
      throw new Refusal(fault, "nested names are not supported" + USE_PATH);
    }
  }

  private static void refuseIfIn(Map<String, String> causes, List<Token> tokens, int place) {
    String word = text(tokens, place);
    String cause = causes.getOrDefault(word + " " + text(tokens, place + 1), causes.get(word));
    if (cause != null) {
      throw new Refusal(tokens.get(place), cause);
    }
  }

  private static String text(List<Token> tokens, int place) {
    return place < 0 || place >= tokens.size() ? "" : Syntax.key(tokens.get(place).getText());
  }
}

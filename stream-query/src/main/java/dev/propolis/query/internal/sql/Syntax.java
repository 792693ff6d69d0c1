package dev.propolis.query.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.ScriptContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.WritableToken;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Runs the parser within limits, and reads names and literals from its tree. */
final class Syntax {
  static final int MAX_TOKENS = 4000;
  static final int MAX_DEPTH = 100;
  private static final int MAX_ALTERNATIVES_SHOWN = 6;

  private Syntax() {}

  static ScriptContext parse(String sql) {
    CommonTokenStream tokens = new CommonTokenStream(new SqlLexer(CharStreams.fromString(sql)));
    tokens.fill();
    checkTokens(tokens.getTokens());
    markBetween(tokens.getTokens());
    SqlParser parser = new SqlParser(tokens);
    // Full LL prediction can take exponential time on nested expressions.
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    parser.removeErrorListeners();
    parser.addErrorListener(
        new BaseErrorListener() {
          @Override
          public void syntaxError(
              Recognizer<?, ?> recognizer,
              Object symbol,
              int line,
              int column,
              String message,
              @Nullable RecognitionException cause) {
            Token found = (Token) symbol;
            Unsupported.explain(tokens.getTokens(), found);
            boolean atDecision = parser.getCurrentToken().getTokenIndex() == found.getTokenIndex();
            throw new Refusal(
                found,
                unexpected(found) + (atDecision ? expected(parser.getExpectedTokens()) : ""));
          }
        });
    parser.addParseListener(
        new SqlBaseListener() {
          @Override
          public void enterEveryRule(ParserRuleContext rule) {
            checkDepth(rule, rule.depth());
          }
        });
    ScriptContext script = parser.script();
    checkHeight(script, 1);
    return script;
  }

  static String name(NameContext name) {
    String text = name.QUOTED_WORD() == null ? name.getText() : unquote(name.getText());
    if (text.isEmpty()
        || text.getBytes(UTF_8).length > Column.MAX_NAME_BYTES
        || !Printable.of(text).equals(text)) {
      throw new Refusal(
          name, "a name has 1 to " + Column.MAX_NAME_BYTES + " bytes of printable text");
    }
    return text;
  }

  /** Returns the form in which names are compared. */
  static String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  static String key(NameContext name) {
    return key(name(name));
  }

  /** Returns the form in which expressions are compared: their tokens. Texts keep their case. */
  static String spelling(ParseTree tree) {
    if (tree instanceof TerminalNode token) {
      return token.getSymbol().getType() == SqlLexer.STRING ? tree.getText() : key(tree.getText());
    }
    return IntStream.range(0, tree.getChildCount())
        .mapToObj(i -> spelling(tree.getChild(i)))
        .collect(Collectors.joining(" "));
  }

  /** Returns the name of a function as a message spells it. */
  static String function(CallContext call) {
    return name(call.name()).toUpperCase(Locale.ROOT);
  }

  /** Returns all calls of functions within the rule, itself included. */
  static Stream<CallContext> calls(ParserRuleContext rule) {
    return Stream.concat(
        rule instanceof CallContext call ? Stream.of(call) : Stream.empty(),
        rule.getRuleContexts(ParserRuleContext.class).stream().flatMap(Syntax::calls));
  }

  static String unquote(String quoted) {
    String quote = quoted.substring(0, 1);
    return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
  }

  static int integer(Token number, int least, int most, String subject) {
    String digits = number.getText();
    if (!digits.matches("[0-9]{1,10}")
        || Long.parseLong(digits) < least
        || Long.parseLong(digits) > most) {
      throw new Refusal(number, subject + " must be a whole number from " + least + " to " + most);
    }
    return Integer.parseInt(digits);
  }

  static int integer(ExpressionContext number, int least, int most, String subject) {
    if (!(number instanceof NumberContext)) {
      throw new Refusal(number, subject + " must be a whole number from " + least + " to " + most);
    }
    return integer(number.getStart(), least, most, subject);
  }

  private static void checkTokens(List<Token> tokens) {
    if (tokens.size() > MAX_TOKENS) {
      throw new Refusal(
          tokens.get(MAX_TOKENS), "a query has at most " + MAX_TOKENS + " words and signs");
    }
    for (Token token : tokens) {
      Unsupported.check(tokens, token);
      if (token.getType() == SqlLexer.NUMBER_WITH_LETTERS
          && tokens.get(Math.max(0, token.getTokenIndex() - 1)).getType() != SqlLexer.EVERY) {
        throw new Refusal(token, "write a number in plain digits, with a space before any name");
      } else if (token.getType() == SqlLexer.STRAY) {
        throw new Refusal(
            token,
            switch (token.getText()) {
              case "'", "\"" -> "this quote is not closed on its line";
              case "\u2018", "\u2019", "\u201C", "\u201D" -> "use straight quotes, not curly ones";
              default -> unexpected(token);
            });
      }
    }
  }

  /** Marks the first AND after each BETWEEN that is inside no further parentheses or CASE. */
  private static void markBetween(List<Token> tokens) {
    Deque<Integer> open = new ArrayDeque<>();
    int depth = 0;
    for (Token token : tokens) {
      if (token.getText().equals("(") || token.getType() == SqlLexer.CASE) {
        depth++;
      } else if (token.getText().equals(")") || token.getType() == SqlLexer.END) {
        depth--;
      } else if (token.getType() == SqlLexer.BETWEEN) {
        open.push(depth);
      } else if (token.getType() == SqlLexer.AND && !open.isEmpty() && open.peek() == depth) {
        open.pop();
        ((WritableToken) token).setType(SqlParser.BETWEEN_AND);
      }
    }
  }

  /** A chain such as a + b + c is flat to the parser, but its tree is as high as it is long. */
  private static void checkHeight(ParserRuleContext rule, int depth) {
    checkDepth(rule, depth);
    rule.getRuleContexts(ParserRuleContext.class).forEach(child -> checkHeight(child, depth + 1));
  }

  private static void checkDepth(ParserRuleContext rule, int depth) {
    if (depth > MAX_DEPTH) {
      throw new Refusal(rule, "the query is nested more than " + MAX_DEPTH + " levels deep");
    }
  }

  private static String unexpected(Token token) {
    return token.getType() == Token.EOF
        ? "the query ends too early"
        : "did not expect '" + Printable.of(token.getText()) + "'";
  }

  private static String expected(IntervalSet tokens) {
    if (tokens.contains(SqlLexer.WORD)) {
      return tokens.contains(SqlLexer.INTEGER)
          ? "; expected an expression"
          : tokens.size() <= MAX_ALTERNATIVES_SHOWN ? "; expected a name" : "";
    }
    return tokens.size() > MAX_ALTERNATIVES_SHOWN
        ? ""
        : tokens.toList().stream()
            .map(
                type ->
                    type == Token.EOF
                        ? "the end"
                        : type == SqlParser.BETWEEN_AND
                            ? "'AND'"
                            : SqlLexer.VOCABULARY.getDisplayName(type).toUpperCase(Locale.ROOT))
            .collect(Collectors.joining(" or ", "; expected ", ""));
  }
}

package dev.propolis.query.internal.sql;

import static java.util.Objects.requireNonNull;

import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.query.internal.plan.Relation.Session;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.EmitContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.QueryContext;
import dev.propolis.query.internal.sql.SqlParser.TextContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The window that a query names, in one place or in several, or else the pace of its results. */
final class Windows {
  static final int MAX_OVERLAP = 64;

  /** The TA has room for 1,024 open windows, and needs some for overlap and the newest batch. */
  static final int MAX_LATE_HOPS = 800;

  private static final long MAX_MILLIS = Duration.ofDays(366).toMillis();
  private static final int LEAST_PACE = 10;
  private static final int DEFAULT_PACE = 1000;
  private static final int DEFAULT_TICK_BYTES = 65_536;
  private static final int MOST_TICK_BYTES = 1 << 20;
  private static final int STEPS_IN_A_GAP = 10;
  private static final int SHORTEST_STEP = 100;

  private @Nullable Windowing fixed;
  private @Nullable Session session;

  Windows(QueryContext query) {
    Syntax.calls(query).filter(Windows::isWindow).forEach(this::add);
  }

  static boolean isWindow(ExpressionContext expression) {
    return expression instanceof CallContext call && Syntax.key(call.name()).endsWith("window");
  }

  boolean isPaced() {
    return fixed == null && session == null;
  }

  Optional<Session> session() {
    return Optional.ofNullable(session);
  }

  /** Refuses what compares rows with each other, unless the query says which rows those are. */
  void requireFixed(ParserRuleContext at, String subject) {
    if (fixed == null) {
      throw new Refusal(
          at,
          session == null
              ? subject + " needs a window, such as GROUP BY TUMBLINGWINDOW(ss, 10)"
              : subject + " is not supported in a query with SESSIONWINDOW");
    }
  }

  /** {@code words} is about how many a row of the result has. */
  Windowing windowing(@Nullable EmitContext emit, long lateness, int words) {
    if (isPaced()) {
      return Windowing.paced(
          emit == null ? DEFAULT_PACE : pace(emit),
          emit == null || emit.limit == null
              ? DEFAULT_TICK_BYTES / Long.BYTES / words
              : Syntax.integer(emit.limit, 1, MOST_TICK_BYTES / Long.BYTES / words, "the limit"));
    } else if (emit != null) {
      throw new Refusal(emit, "EMIT is for a query with no window");
    } else if (session != null) {
      long step = step(session, lateness);
      return Windowing.of(step, step);
    }
    return requireNonNull(fixed);
  }

  private void add(CallContext call) {
    Expressions.requirePlain(call);
    List<ExpressionContext> arguments = call.expression();
    String name = Syntax.key(call.name());
    int count = arguments.size();
    boolean hasZone = count > 0 && arguments.get(count - 1) instanceof TextContext;
    int numbers = count - (hasZone ? 2 : 1);
    boolean fits =
        switch (name) {
          case "tumblingwindow" -> numbers == 1;
          case "hoppingwindow", "slidingwindow" -> numbers == 2;
          case "sessionwindow" -> !hasZone && (numbers == 1 || numbers == 2);
          default -> false;
        };
    if (!fits) {
      throw new Refusal(
          call,
          Syntax.function(call)
              + " is not supported in this form; a window is TUMBLINGWINDOW(unit, size), HOPPINGWINDOW(unit, size, hop), SLIDINGWINDOW(unit, size, hop) or SESSIONWINDOW(unit, gap)");
    }
    long unit = Declarations.unit(Syntax.key(arguments.get(0).getText()));
    if (unit == 0) {
      throw new Refusal(arguments.get(0), "a window's unit is ms, ss, mi, hh or dd");
    }
    int most = (int) Math.min(Integer.MAX_VALUE, MAX_MILLIS / unit);
    int size = Syntax.integer(arguments.get(1), 1, most, "the window's size");
    boolean differs = session != null;
    if (name.equals("sessionwindow")) {
      differs = !isPaced();
      int gap = Syntax.integer(arguments.get(numbers), 1, most, "the session's gap");
      session = new Session(gap * unit, numbers == 1 ? 0 : size * unit);
    } else {
      int hop = Syntax.integer(arguments.get(numbers), 1, size, "the window's hop");
      if (size > (long) hop * MAX_OVERLAP) {
        throw new Refusal(arguments.get(2), "a window is at most " + MAX_OVERLAP + " hops long");
      }
      Windowing found =
          hasZone
              ? local(size * unit, hop * unit, arguments.get(count - 1))
              : Windowing.of(size * unit, hop * unit);
      differs |= fixed != null && !fixed.equals(found);
      fixed = found;
    }
    if (differs) {
      throw new Refusal(call, "all stages of a query share one window, and this is a second");
    }
  }

  private static Windowing local(long size, long hop, ExpressionContext zone) {
    try {
      return Windowing.local(size, hop, Declarations.zone(zone.getStart()));
    } catch (IllegalArgumentException e) {
      throw new Refusal(zone, String.valueOf(e.getMessage()));
    }
  }

  private static int pace(EmitContext emit) {
    String text =
        emit.name() == null
            ? emit.NUMBER_WITH_LETTERS().getText()
            : emit.INTEGER(0).getText() + emit.name().getText();
    long pace = Declarations.span(Syntax.key(text)).map(Duration::toMillis).orElse(0L);
    if (pace < LEAST_PACE || pace > DEFAULT_PACE) {
      throw new Refusal(
          emit, "the pace is from " + LEAST_PACE + " ms to 1 s, as in EMIT EVERY 200 ms");
    }
    return (int) pace;
  }

  /**
   * Returns the size of the tumbling windows that sessions are put together from. None is longer
   * than the gap, so one never has two sessions of a key, and they divide the longest duration.
   */
  private static long step(Session session, long lateness) {
    long usual = Math.max(SHORTEST_STEP, session.gap() / STEPS_IN_A_GAP);
    long most = Math.min(session.gap(), Math.max(usual, 2 * lateness / MAX_LATE_HOPS));
    long longest = session.longest();
    return longest == 0
        ? most
        : LongStream.rangeClosed(1, (long) Math.sqrt((double) longest))
            .filter(divisor -> longest % divisor == 0)
            .flatMap(divisor -> LongStream.of(divisor, longest / divisor))
            .filter(divisor -> divisor <= most)
            .max()
            .orElseThrow();
  }
}

package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.manifest.Windowing;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.QueryContext;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the window that a query names, in one place or in several. */
final class Windows {
  static final int MAX_OVERLAP = 64;
  private static final long MAX_MILLIS = Duration.ofDays(366).toMillis();

  private @Nullable Windowing window;

  static boolean isWindow(ExpressionContext expression) {
    return expression instanceof CallContext call && Syntax.key(call.name()).endsWith("window");
  }

  void add(CallContext call) {
    List<ExpressionContext> arguments = call.expression();
    int expected =
        switch (Syntax.key(call.name())) {
          case "tumblingwindow" -> 2;
          case "hoppingwindow", "slidingwindow" -> 3;
          default -> -1;
        };
    if (arguments.size() != expected) {
      throw new Refusal(
          call,
          "a window is TUMBLINGWINDOW(unit, size), HOPPINGWINDOW(unit, size, hop) or SLIDINGWINDOW(unit, size, hop)");
    }
    long unit = Declarations.unit(Syntax.key(arguments.get(0).getText()));
    if (unit == 0) {
      throw new Refusal(arguments.get(0), "a window's unit is ms, ss, mi, hh or dd");
    }
    int most = (int) Math.min(Integer.MAX_VALUE, MAX_MILLIS / unit);
    int size = Syntax.integer(arguments.get(1), 1, most, "the window's size");
    int hop = Syntax.integer(arguments.get(expected - 1), 1, size, "the window's hop");
    if (size > (long) hop * MAX_OVERLAP) {
      throw new Refusal(arguments.get(2), "a window is at most " + MAX_OVERLAP + " hops long");
    }
    Windowing found = Windowing.of(size * unit, hop * unit);
    if (window != null && !window.equals(found)) {
      throw new Refusal(call, "all stages of a query share one window, and this one differs");
    }
    window = found;
  }

  Windowing only(QueryContext query) {
    if (window == null) {
      throw new Refusal(query, "the query needs a window, such as GROUP BY TUMBLINGWINDOW(ss, 10)");
    }
    return window;
  }
}

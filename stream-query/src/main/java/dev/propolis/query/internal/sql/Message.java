package dev.propolis.query.internal.sql;

import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.plan.DeclaredStream;
import dev.propolis.query.internal.plan.Relation;
import dev.propolis.query.internal.plan.Scalar;
import dev.propolis.query.internal.sql.SqlParser.CallContext;
import dev.propolis.query.internal.sql.SqlParser.ExpressionContext;
import dev.propolis.query.internal.sql.SqlParser.NameContext;
import dev.propolis.query.internal.sql.SqlParser.NumberContext;
import dev.propolis.query.internal.sql.SqlParser.QueryContext;
import dev.propolis.query.internal.sql.SqlParser.ReferenceContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The hidden columns that tell of an event's message. They pass through each SELECT that works row
 * by row, under names that no query can spell.
 */
final class Message {
  static final String SOURCE = Program.Field.SOURCE.column().name();
  static final String SENT_AT = Program.Field.SENT_AT.column().name();
  static final String ORDINAL = Program.Field.ORDINAL.column().name();
  static final String TIME = "\0time";
  static final Set<String> FUNCTIONS = Set.of("source", "sent_at", "topic");

  private static final int MAX_LEVEL = 64;

  private Message() {}

  static boolean isHidden(String name) {
    return name.charAt(0) == 0;
  }

  /** Returns the levels of the topic that a query asks for. */
  static SortedSet<Integer> levels(QueryContext query) {
    return Syntax.calls(query)
        .filter(call -> Syntax.key(call.name()).equals("topic"))
        .map(Message::level)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Returns a stream's events, with their declared and their hidden columns. */
  static Table scan(DeclaredStream stream) {
    Map<String, Integer> places = new LinkedHashMap<>();
    stream.fields().forEach(field -> places.put(field.column().name(), places.size()));
    places.put(TIME, stream.timePlace());
    Relation scan = new Relation.Scan(stream);
    return Table.of(
        new Relation.Project(scan, places.values().stream().map(scan.fields()::get).toList()),
        List.copyOf(places.keySet()));
  }

  /** Resolves SOURCE(), SENT_AT() or TOPIC(). In a join, the first argument names the stream. */
  static Scalar resolve(Table table, CallContext call) {
    String function = Syntax.key(call.name());
    boolean hasLevel = function.equals("topic") && level(call) > 0;
    List<ExpressionContext> names =
        call.expression().subList(0, call.expression().size() - (hasLevel ? 1 : 0));
    NameContext stream =
        names.size() == 1 && names.get(0) instanceof ReferenceContext name && name.qualifier == null
            ? name.column
            : null;
    if (call.star != null || call.DISTINCT() != null || (stream == null && !names.isEmpty())) {
      throw new Refusal(
          call,
          Syntax.function(call)
              + (function.equals("topic")
                  ? " takes nothing or a level's number, and in a join a stream's name before that"
                  : " takes nothing, or in a join a stream's name"));
    }
    List<Scalar> found =
        table.hidden(
            stream,
            function.equals("topic")
                ? Declarations.topic(level(call)).column().name()
                : function.equals("source") ? SOURCE : SENT_AT);
    if (found.size() != 1) {
      throw new Refusal(
          call,
          found.isEmpty()
              ? "only single events have a "
                  + Syntax.function(call)
                  + "(); a stage that groups or mixes them must select it under a name"
              : "more than one stream has a "
                  + Syntax.function(call)
                  + "(); put its name between the parentheses");
    }
    return found.get(0);
  }

  /**
   * Returns the columns that put the rows in the order of their events, if they are single events.
   */
  static List<Scalar> order(Table table, String time) {
    List<Scalar> times = table.hidden(null, time);
    return times.size() == 1
        ? List.of(times.get(0), table.hidden(null, ORDINAL).get(0))
        : List.of();
  }

  private static int level(CallContext call) {
    int count = call.expression().size();
    return count > 0 && call.expression(count - 1) instanceof NumberContext level
        ? Syntax.integer(level, 1, MAX_LEVEL, "a topic's level")
        : 0;
  }
}

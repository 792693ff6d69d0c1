package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.tools.internal.common.Separator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fields between separators, placed by a header or else in the order of the declaration. */
record SeparatedLayout(
    Separator separator, Shape shape, List<Integer> places, int width, boolean hasHeader) {
  /** What other programs export for no value. In a text they could be meant as they stand. */
  private static final Set<String> NULLS = Set.of("null", "\\n", "na", "n/a", "nan");

  private static final Pattern TOTAL =
      Pattern.compile("(?i)((grand |sub)?totals?|sum|summe|gesamt):?");

  static SeparatedLayout inOrder(Separator separator, Shape shape) {
    int width = shape.columns().size();
    return new SeparatedLayout(
        separator, shape, IntStream.range(0, width).boxed().toList(), width, false);
  }

  static SeparatedLayout byHeader(Separator separator, List<String> header, Shape shape)
      throws BadValue {
    List<String> names = shape.names();
    List<String> found = shape.namesIn(header);
    for (String name : names) {
      if (!found.contains(name)) {
        throw new BadValue(
            "the header has no column "
                + name
                + "; rename it, or give --skip-lines to take the columns in their declared order");
      } else if (found.indexOf(name) != found.lastIndexOf(name)) {
        throw new BadValue("the header has the column " + name + " twice");
      }
    }
    return new SeparatedLayout(
        separator, shape, names.stream().map(found::indexOf).toList(), filled(header), true);
  }

  static List<String> split(Separator separator, String line) throws BadValue {
    return separator.split(line).orElseThrow(() -> new BadValue("its quotes do not pair up"));
  }

  /** Returns the number of fields, without the empty ones that a spreadsheet adds at the end. */
  static int filled(List<String> fields) {
    int count = fields.size();
    while (count > 0 && fields.get(count - 1).isEmpty()) {
      count--;
    }
    return count;
  }

  /** Whether a column that is not text starts as a number, as it does in no header. */
  boolean hasValue(List<String> fields) {
    for (int i = 0; i < places.size(); i++) {
      int place = places.get(i);
      if (place < fields.size() && !isText(i) && Opening.startsAsNumber(fields.get(place))) {
        return true;
      }
    }
    return false;
  }

  /** Whether a line that starts with # cannot be a row, whose first text may start so too. */
  boolean isComment(List<String> fields) {
    return shape.needsNumber()
        ? fields.stream().noneMatch(Opening::startsAsNumber)
        : fields.size() < width;
  }

  /** Whether it is a spreadsheet's row of totals: it starts with that word, and has no time. */
  boolean isTotal(List<String> fields) {
    return lacksTime(fields)
        && fields.stream()
            .filter(field -> !field.isEmpty())
            .limit(1)
            .anyMatch(TOTAL.asMatchPredicate());
  }

  /** Whether it could give the units of a header's columns. */
  boolean isUnits(List<String> fields) {
    return hasHeader
        && lacksTime(fields)
        && !hasValue(fields)
        && Collections.disjoint(shape.namesIn(fields), shape.names())
        && IntStream.range(0, places.size())
            .filter(i -> !isText(i) && places.get(i) < fields.size())
            .mapToObj(i -> fields.get(places.get(i)))
            .anyMatch(unit -> !unit.isEmpty() && !standsForNull(unit));
  }

  private boolean lacksTime(List<String> fields) {
    return IntStream.range(0, places.size())
        .anyMatch(
            i ->
                shape.columns().get(i).type().kind() == ColumnType.Kind.TIMESTAMP
                    && shape.notNull().contains(shape.columns().get(i).name())
                    && places.get(i) < fields.size()
                    && fields.get(places.get(i)).chars().noneMatch(Character::isDigit));
  }

  static boolean standsForNull(String field) {
    return NULLS.contains(field.toLowerCase(Locale.ROOT));
  }

  /** Returns the fields in the order of the columns. An empty one is NULL. */
  List<@Nullable Field> fields(List<String> fields) throws BadValue {
    int filled = filled(fields);
    if (filled > width || fields.size() < width) {
      throw new BadValue(
          "it has %d fields, and the %s has %d%s"
              .formatted(
                  filled,
                  hasHeader ? "header" : "stream",
                  width,
                  separator == Separator.COMMA && filled > width
                      ? "; a number with a decimal comma needs quotes or another separator"
                      : ""));
    }
    List<@Nullable Field> result = new ArrayList<>(places.size());
    for (int i = 0; i < places.size(); i++) {
      String text = fields.get(places.get(i));
      boolean isNull = text.isEmpty() || (!isText(i) && standsForNull(text));
      result.add(isNull ? null : new Field(text, false));
    }
    return result;
  }

  /**
   * Returns the layout of the rows after these fields if they are a header, and throws if that does
   * not suit the stream. A header has several different words and no number, where an event has at
   * least its time.
   */
  Optional<SeparatedLayout> ofNextTable(List<String> fields) throws BadValue {
    List<String> names = shape.names();
    List<String> words = shape.namesIn(fields).stream().filter(word -> !word.isEmpty()).toList();
    Optional<String> lacking = names.stream().filter(name -> !words.contains(name)).findFirst();
    if (lacking.isEmpty()) {
      return Optional.of(byHeader(separator, fields, shape));
    } else if (shape.needsNumber()
        && words.size() > 1
        && words.stream().distinct().count() == words.size()
        && words.stream().noneMatch(Opening::startsAsNumber)
        && (separator != Separator.SPACES || !Collections.disjoint(words, names))) {
      throw new BadValue(
          "its header has no column " + lacking.get() + "; save each table as a file of its own");
    }
    return Optional.empty();
  }

  private boolean isText(int column) {
    return shape.columns().get(column).type().kind() == ColumnType.Kind.VARCHAR;
  }
}

package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.tools.internal.common.Separator;
import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What the first lines of separated text show: its layout, and where its rows start.
 *
 * @param titles lines before the table, which hold no event
 * @param rows lines that have been read and belong to the table
 */
record Opening(SeparatedLayout layout, List<Line> titles, List<Line> rows) {
  private static final int MAX_LINES = 30;
  private static final List<Separator> MARKS =
      List.of(Separator.TAB, Separator.SEMICOLON, Separator.COMMA, Separator.BAR);
  private static final Pattern WORD = Pattern.compile("[^\\p{L}\\p{N}_]+");
  private static final Pattern STARTS_AS_NUMBER = Pattern.compile("[+-]?[.,]?[0-9].*");

  /** Reads no further than the header or the first row, since the file may be a live pipe. */
  static Opening read(Lines lines, Shape shape) throws IOException, BadValue {
    List<Line> before = new ArrayList<>();
    while (before.size() < MAX_LINES) {
      Line line = lines.nextRecord(MARKS);
      if (line == null) {
        break;
      }
      if (line.text().strip().startsWith("PK\u0003\u0004") || line.text().indexOf(0) >= 0) {
        throw new BadValue(
            line + ": this is not text in UTF-8; save the file as CSV in that encoding");
      } else if (JsonRows.startsAt(line)) {
        throw new BadValue(
            line
                + ": JSON starts here, after other text; give --skip-lines "
                + (line.number() - 1));
      }
      Predicate<List<String>> isHeader = fields -> shape.namesIn(fields).containsAll(shape.names());
      Separator separator =
          Separator.guess(
                  line.text(),
                  List.of(Separator.values()),
                  isHeader.or(fields -> isRow(fields, shape)))
              .orElse(null);
      if (separator != null) {
        return isHeader.test(fieldsOf(line, separator))
            ? new Opening(header(line, separator, shape), before, List.of())
            : withoutHeader(before, line, separator, shape);
      }
      before.add(line);
    }
    return unrecognized(before, shape);
  }

  private static Opening withoutHeader(
      List<Line> before, Line first, Separator separator, Shape shape) throws BadValue {
    int titles = 0;
    for (Line line : before) {
      List<String> fields = fieldsOf(line, separator);
      if (fields.stream().anyMatch(Opening::startsAsNumber) && !isProse(line, fields, separator)) {
        break;
      }
      // To take the columns in their declared order could swap two of them unnoticed.
      if (SeparatedLayout.filled(fields) >= shape.columns().size()
          && shape.columns().size() > 1
          && !isProse(line, fields, separator)) {
        header(line, separator, shape);
      }
      titles++;
    }
    List<Line> rows = new ArrayList<>(before.subList(titles, before.size()));
    rows.add(first);
    return new Opening(SeparatedLayout.inOrder(separator, shape), before.subList(0, titles), rows);
  }

  /** No line fits the stream. The likeliest layout lets the first row say why. */
  private static Opening unrecognized(List<Line> lines, Shape shape) throws BadValue {
    List<String> names = shape.names();
    if (lines.isEmpty()) {
      return new Opening(SeparatedLayout.inOrder(Separator.COMMA, shape), List.of(), List.of());
    }
    Line last = lines.get(lines.size() - 1);
    Separator likeliest =
        Arrays.stream(Separator.values())
            .min(
                Comparator.comparingInt(
                    each -> Math.abs(fieldsOf(last, each).size() - names.size())))
            .orElseThrow();
    for (Line line : lines) {
      if (WORD.splitAsStream(line.text()).map(Shape::normalize).anyMatch(names::contains)
          && fieldsOf(line, likeliest).size() > 1) {
        header(line, likeliest, shape);
      }
    }
    return withoutHeader(lines.subList(0, lines.size() - 1), last, likeliest, shape);
  }

  private static SeparatedLayout header(Line line, Separator separator, Shape shape)
      throws BadValue {
    try {
      return SeparatedLayout.byHeader(
          separator, SeparatedLayout.split(separator, line.text()), shape);
    } catch (BadValue e) {
      throw new BadValue(line + ": " + e.getMessage());
    }
  }

  /** Empty fields and texts alone could as well be a title. */
  private static boolean isRow(List<String> fields, Shape shape) {
    List<Column> columns = shape.columns();
    if (fields.size() < columns.size() || SeparatedLayout.filled(fields) > columns.size()) {
      return false;
    }
    boolean hasValue = false;
    for (int i = 0; i < columns.size(); i++) {
      String field = fields.get(i);
      ColumnType.Kind kind = columns.get(i).type().kind();
      if (kind == ColumnType.Kind.VARCHAR
          || ((field.isEmpty() || SeparatedLayout.standsForNull(field))
              && !shape.notNull().contains(columns.get(i).name()))) {
        continue;
      }
      hasValue =
          switch (kind) {
            case TIMESTAMP -> startsAsNumber(field);
            case BOOLEAN -> Values.truthOf(field).isPresent();
            default -> Numbers.isNumber(field) || Numbers.isGrouped(field);
          };
      if (!hasValue) {
        return false;
      }
    }
    return hasValue;
  }

  /** A comment, or words with a number among them, such as "Export of 3 May". */
  private static boolean isProse(Line line, List<String> fields, Separator separator) {
    long numbers = fields.stream().filter(Opening::startsAsNumber).count();
    return line.text().startsWith("#")
        || (separator == Separator.SPACES
            && numbers > 0
            && numbers < fields.size() - numbers
            && !startsAsNumber(fields.get(0)));
  }

  static boolean startsAsNumber(String field) {
    return STARTS_AS_NUMBER.matcher(field).matches();
  }

  private static List<String> fieldsOf(Line line, Separator separator) {
    return separator.split(line.text()).orElse(List.of());
  }
}

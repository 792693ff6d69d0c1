package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.tools.internal.common.Separator;
import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What the first lines of a file show: its layout, and where its rows start.
 *
 * @param titles lines before the table, which hold no event
 * @param rows lines that have been read and belong to the table
 */
record Opening(Layout layout, List<Line> titles, List<Line> rows) {
  private static final int MAX_LINES = 30;
  private static final Pattern WORD = Pattern.compile("[^\\p{L}\\p{N}_]+");
  private static final Pattern STARTS_AS_NUMBER = Pattern.compile("[+-]?[.,]?[0-9].*");

  /** Reads no further than the header or the first row, since the file may be a live pipe. */
  static Opening read(Lines lines, StreamDeclaration stream, int skipLines)
      throws IOException, BadValue {
    List<String> names = stream.columns().stream().map(c -> Layout.normalize(c.name())).toList();
    List<Line> before = new ArrayList<>();
    for (Line line = lines.next(); line != null && before.size() < MAX_LINES; line = lines.next()) {
      if (line.number() <= skipLines) {
        continue;
      }
      String text = line.text().strip();
      if (text.startsWith("PK\u0003\u0004") || text.indexOf(0) >= 0) {
        throw new BadValue(
            line + ": this is not text in UTF-8; save the file as CSV in that encoding");
      } else if (text.startsWith("{") || text.equals("[") || text.startsWith("[{")) {
        before.add(line);
        return new Opening(new JsonLayout(names), List.of(), before);
      }
      Predicate<List<String>> isHeader =
          fields -> fields.stream().map(Layout::normalize).toList().containsAll(names);
      Separator separator =
          Separator.guess(
                  line.text(),
                  List.of(Separator.values()),
                  isHeader.or(fields -> isRow(fields, stream)))
              .orElse(null);
      if (separator != null) {
        return isHeader.test(fieldsOf(line, separator))
            ? new Opening(header(line, separator, names), before, List.of())
            : withoutHeader(before, line, separator, names);
      }
      before.add(line);
    }
    return unrecognized(before, names);
  }

  private static Opening withoutHeader(
      List<Line> before, Line first, Separator separator, List<String> names) throws BadValue {
    int titles = 0;
    for (Line line : before) {
      List<String> fields = fieldsOf(line, separator);
      if (fields.stream().anyMatch(Opening::startsAsNumber) && !isProse(line, fields, separator)) {
        break;
      }
      // To take the columns in their declared order could swap two of them unnoticed.
      if (SeparatedLayout.filled(fields) >= names.size()
          && names.size() > 1
          && !isProse(line, fields, separator)) {
        header(line, separator, names);
      }
      titles++;
    }
    List<Line> rows = new ArrayList<>(before.subList(titles, before.size()));
    rows.add(first);
    return new Opening(SeparatedLayout.inOrder(separator, names), before.subList(0, titles), rows);
  }

  /** No line fits the stream. The likeliest layout lets the first row say why. */
  private static Opening unrecognized(List<Line> lines, List<String> names) throws BadValue {
    if (lines.isEmpty()) {
      return new Opening(new JsonLayout(names), List.of(), List.of());
    }
    Line last = lines.get(lines.size() - 1);
    Separator likeliest =
        Arrays.stream(Separator.values())
            .min(
                Comparator.comparingInt(
                    each -> Math.abs(fieldsOf(last, each).size() - names.size())))
            .orElseThrow();
    for (Line line : lines) {
      if (WORD.splitAsStream(line.text()).map(Layout::normalize).anyMatch(names::contains)
          && fieldsOf(line, likeliest).size() > 1) {
        header(line, likeliest, names);
      }
    }
    return withoutHeader(lines.subList(0, lines.size() - 1), last, likeliest, names);
  }

  private static Layout header(Line line, Separator separator, List<String> names) throws BadValue {
    try {
      return SeparatedLayout.byHeader(
          separator, SeparatedLayout.split(separator, line.text()), names);
    } catch (BadValue e) {
      throw new BadValue(line + ": " + e.getMessage());
    }
  }

  private static boolean isRow(List<String> fields, StreamDeclaration stream) {
    List<Column> columns = stream.columns();
    return fields.size() >= columns.size()
        && SeparatedLayout.filled(fields) <= columns.size()
        && IntStream.range(0, columns.size())
            .allMatch(
                i ->
                    switch (columns.get(i).type().kind()) {
                      case VARCHAR -> true;
                      case TIMESTAMP -> startsAsNumber(fields.get(i));
                      default -> Numbers.isNumber(fields.get(i));
                    });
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

package dev.propolis.cli.internal.stream.input;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** What stands between the fields of a line, in the order in which they are tried. */
enum Separator {
  TAB("\t"),
  SEMICOLON(";"),
  COMMA(","),
  BAR("|"),
  SPACES(" ");

  private static final Pattern BLANKS = Pattern.compile("[ \t]+");

  private final String text;

  Separator(String text) {
    this.text = text;
  }

  /** Returns the fields without the spaces around them. */
  List<String> split(String line) throws BadValue {
    if (line.indexOf('"') < 0) {
      return stripped(
          Arrays.asList(
              this == SPACES
                  ? BLANKS.split(line.strip(), -1)
                  : line.split(this == BAR ? "\\|" : text, -1)));
    }
    try {
      List<String> fields =
          CsvReader.builder()
              .fieldSeparator(text)
              .allowUnclosedQuote(false)
              .trimWhitespacesAroundQuotes(this != SPACES)
              .ofSingleCsvRecord(line)
              .getFields();
      return stripped(this == SPACES ? fields.stream().filter(f -> !f.isEmpty()).toList() : fields);
    } catch (CsvParseException e) {
      throw new BadValue("its quotes do not pair up; a field cannot span lines");
    }
  }

  private static List<String> stripped(List<String> fields) {
    List<String> result = new ArrayList<>(fields.size());
    for (String field : fields) {
      result.add(field.replace('\u00A0', ' ').isBlank() ? "" : field.strip());
    }
    return result;
  }
}

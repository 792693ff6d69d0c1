package dev.propolis.tools.internal.common;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What stands between the fields of a CSV file, and the one reader of such files. */
public enum Separator {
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

  /** Returns the first of the candidates under which the line has the fields that are sought. */
  public static Optional<Separator> guess(
      String line, List<Separator> candidates, Predicate<List<String>> sought) {
    return candidates.stream()
        .filter(each -> each.split(line).filter(sought).isPresent())
        .findFirst();
  }

  /** Returns the fields without the spaces around them, or empty if the quotes do not pair up. */
  public Optional<List<String>> split(String line) {
    if (line.indexOf('"') < 0) {
      return Optional.of(
          stripped(
              Arrays.asList(
                  this == SPACES
                      ? BLANKS.split(line.strip(), -1)
                      : line.split(this == BAR ? "\\|" : text, -1))));
    }
    try {
      List<String> fields = reader().ofSingleCsvRecord(line).getFields();
      return Optional.of(
          stripped(this == SPACES ? fields.stream().filter(f -> !f.isEmpty()).toList() : fields));
    } catch (CsvParseException e) {
      return Optional.empty();
    }
  }

  /** Reads rows in which a quoted field may span lines. */
  public CsvReader<CsvRecord> rows(String lines) {
    return reader().ofCsvRecord(lines);
  }

  private CsvReader.CsvReaderBuilder reader() {
    return CsvReader.builder()
        .fieldSeparator(text)
        .allowUnclosedQuote(false)
        .trimWhitespacesAroundQuotes(this != SPACES)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }

  private static List<String> stripped(List<String> fields) {
    return fields.stream()
        .map(field -> field.replace('\u00A0', ' ').isBlank() ? "" : field.strip())
        .toList();
  }
}

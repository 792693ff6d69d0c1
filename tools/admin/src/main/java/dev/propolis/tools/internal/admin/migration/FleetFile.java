package dev.propolis.tools.internal.admin.migration;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Separator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A CSV file with a client in each row. */
public final class FleetFile {
  private static final List<Separator> SEPARATORS =
      List.of(Separator.COMMA, Separator.SEMICOLON, Separator.TAB, Separator.BAR);
  private static final int MAX_TITLE_LINES = 30;
  private static final String ATTRIBUTE = "attr.";
  private static final Pattern BETWEEN_NAMES = Pattern.compile("[\\h\\v,;|]+");
  private static final Pattern OUTER_BLANKS = Pattern.compile("^[\\h\\v]+|(?<![\\h\\v])[\\h\\v]+$");
  private static final Pattern LIKE_A_LIST = Pattern.compile("[\\h\\v,;|]");
  private static final Pattern WHOLE_NUMBER_AS_DECIMAL = Pattern.compile("\\d+[.,]0+");

  private enum Kind {
    NAME,
    ROLES,
    GROUPS,
    PUBLISH,
    SUBSCRIBE,
    ATTRIBUTE,
    IGNORED,
    UNTITLED
  }

  private record Column(Kind kind, String title) {}

  private final String source;
  private final List<String> ignored;
  private final List<Column> columns = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private final Map<String, ImportPlan.Client> clients = new LinkedHashMap<>();

  private FleetFile(String source, List<String> ignored) {
    this.source = Printable.of(source);
    this.ignored = ignored;
  }

  /** Reads all rows, and reports their problems together. */
  public static ImportPlan read(String source, String text, List<String> ignoredColumns)
      throws IOException, CommandException {
    FleetFile file = new FleetFile(source, ignoredColumns);
    file.readFromHeader(text.lines().toList());
    if (file.problems.isEmpty() && file.clients.isEmpty()) {
      file.problems.add(file.source + " has a header, but no clients");
    }
    ImportPlan.refuseIfAny(file.problems);
    file.noteDecimalAttribute();
    return new ImportPlan(List.of(), List.copyOf(file.clients.values()), file.notices);
  }

  /** Exports turn ward 3 into 3.0, which is another topic level. It can also be a version. */
  private void noteDecimalAttribute() {
    clients.values().stream()
        .flatMap(client -> client.attributes().entrySet().stream())
        .filter(attribute -> WHOLE_NUMBER_AS_DECIMAL.matcher(attribute.getValue()).matches())
        .findFirst()
        .ifPresent(
            attribute ->
                notices.add(
                    "%s: attr.%s has values such as %s, which go into topics as they are written"
                        .formatted(source, attribute.getKey(), attribute.getValue())));
  }

  private void readFromHeader(List<String> lines) throws IOException, CommandException {
    for (int skipped = 0; skipped < Math.min(lines.size(), MAX_TITLE_LINES); skipped++) {
      String header = lines.get(skipped);
      Optional<Separator> separator =
          Separator.guess(
              header,
              SEPARATORS,
              titles -> cells(titles).stream().anyMatch("name"::equalsIgnoreCase));
      if (separator.isPresent()) {
        if (lines.subList(0, skipped).stream().anyMatch(line -> line.matches(".*\\p{Alnum}.*"))) {
          notices.add(at(skipped + 1) + "this is the header; the lines above it are skipped");
        }
        readHeader(cells(separator.get().split(header).orElseThrow()), skipped + 1);
        ImportPlan.refuseIfAny(problems);
        readRows(
            String.join("\n", lines.subList(skipped + 1, lines.size())),
            separator.get(),
            skipped + 1);
        return;
      }
    }
    problems.add(
        source + " has no header with a column `name` in its first " + MAX_TITLE_LINES + " lines");
  }

  private void readHeader(List<String> titles, int line) {
    Set<String> single = new HashSet<>();
    for (String title : titles) {
      try {
        Column column = column(title);
        if ((column.kind() == Kind.NAME && !single.add(""))
            || (column.kind() == Kind.ATTRIBUTE && !single.add(column.title()))) {
          throw new FormatException("the column " + Syntax.quoted(title) + " is there twice");
        }
        columns.add(column);
      } catch (FormatException e) {
        problems.add(at(line) + e.getMessage());
      }
    }
  }

  private Column column(String title) throws FormatException {
    String lower = title.toLowerCase(Locale.ROOT);
    if (!lower.equals("name") && ignored.stream().anyMatch(title::equalsIgnoreCase)) {
      return new Column(Kind.IGNORED, title);
    } else if (lower.startsWith(ATTRIBUTE)) {
      return new Column(Kind.ATTRIBUTE, Syntax.attributeName(title.substring(ATTRIBUTE.length())));
    }
    return new Column(
        switch (lower) {
          case "name" -> Kind.NAME;
          case "role", "roles" -> Kind.ROLES;
          case "group", "groups" -> Kind.GROUPS;
          case "pub", "publish" -> Kind.PUBLISH;
          case "sub", "subscribe" -> Kind.SUBSCRIBE;
          case "" -> Kind.UNTITLED;
          default ->
              throw new FormatException(
                  "the column "
                      + Syntax.quoted(title)
                      + " is none of name, roles, groups, publish, subscribe and attr.NAME; rename it, or name it with --ignore-column");
        },
        title);
  }

  private void readRows(String text, Separator separator, int linesBefore) throws IOException {
    long nextLine = linesBefore + 1L;
    try (CsvReader<CsvRecord> rows = separator.rows(text)) {
      for (CsvRecord row : rows) {
        long line = linesBefore + row.getStartingLineNumber();
        nextLine = line + 1;
        try {
          readRow(cells(row.getFields()), (int) line);
        } catch (FormatException e) {
          problems.add(at(line) + e.getMessage());
        }
        if (clients.size() + problems.size() > ImportPlan.MAX_CLIENTS) {
          problems.add(0, source + " has more than " + ImportPlan.MAX_CLIENTS + " rows");
          return;
        }
      }
    } catch (CsvParseException e) {
      problems.add(at(nextLine) + "from here on it is not CSV; check that its quotes pair up");
    }
  }

  private void readRow(List<String> cells, int line) throws FormatException {
    if (cells.stream().allMatch(String::isEmpty)) {
      return;
    }
    // A lost cell would shift a filter from one action to the other.
    if (columns.stream().skip(cells.size()).anyMatch(column -> column.kind() != Kind.UNTITLED)) {
      throw new FormatException(
          "it has " + cells.size() + " cells, and the header has " + columns.size());
    }
    String name = "";
    Set<String> roles = new LinkedHashSet<>();
    Set<String> groups = new LinkedHashSet<>();
    Map<String, String> attributes = new TreeMap<>();
    Set<ImportPlan.Rule> rules = new LinkedHashSet<>();
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      Column column = i < columns.size() ? columns.get(i) : new Column(Kind.UNTITLED, "");
      switch (cell.isEmpty() ? Kind.IGNORED : column.kind()) {
        case NAME -> name = cell;
        case ROLES -> addNames(cell, roles);
        case GROUPS -> addNames(cell, groups);
        case PUBLISH -> rules.add(ImportPlan.Rule.unlimited("pub", oneFilter(cell)));
        case SUBSCRIBE -> rules.add(ImportPlan.Rule.unlimited("sub", oneFilter(cell)));
        case ATTRIBUTE -> attributes.put(column.title(), Syntax.level(cell));
        case UNTITLED ->
            throw new FormatException("column " + (i + 1) + " has a value, but no title");
        case IGNORED -> {}
      }
    }
    if (name.matches("(?i)name|total|sum")) {
      throw new FormatException(
          "'" + name + "' looks like a header or a row of totals; delete the row");
    }
    ImportPlan.Client client =
        new ImportPlan.Client(
            Syntax.clientName(name),
            List.copyOf(roles),
            List.copyOf(groups),
            attributes,
            List.copyOf(rules),
            Optional.of(line));
    if (clients.putIfAbsent(name, client) != null) {
      throw new FormatException("the client " + name + " is in an earlier row too");
    }
  }

  /** Such characters are legal in a filter, but far more often stand between two. */
  private static String oneFilter(String cell) throws FormatException {
    if (LIKE_A_LIST.matcher(cell).find()) {
      throw new FormatException(
          Syntax.quoted(cell)
              + ": a cell holds one filter, with no space, comma, semicolon or bar; repeat the column for more");
    }
    return Syntax.filter(cell);
  }

  private static void addNames(String cell, Set<String> names) throws FormatException {
    for (String name : BETWEEN_NAMES.split(cell, -1)) {
      if (!name.isEmpty()) {
        names.add(Syntax.name(name));
      }
    }
  }

  private static List<String> cells(List<String> fields) {
    return fields.stream().map(cell -> OUTER_BLANKS.matcher(cell).replaceAll("")).toList();
  }

  private String at(long line) {
    return source + ", line " + line + ": ";
  }
}

package dev.propolis.tools.internal.stream.input;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What each row of a file must give.
 *
 * @param paths as in {@link StreamDeclaration}
 */
record Shape(List<Column> columns, Set<String> notNull, Map<String, List<String>> paths) {
  /** Returns the form in which a file's name for a column is compared with the query's. */
  static String normalize(String name) {
    return name.strip()
        .toLowerCase(Locale.ROOT)
        .replace(' ', '_')
        .replace('-', '_')
        .replace('\n', '_');
  }

  List<String> names() {
    return columns.stream().map(column -> normalize(column.name())).toList();
  }

  /** Whether no row can be made of words alone. */
  boolean needsNumber() {
    return columns.stream()
        .anyMatch(
            column ->
                notNull.contains(column.name())
                    && column.type().kind() != ColumnType.Kind.VARCHAR
                    && column.type().kind() != ColumnType.Kind.BOOLEAN);
  }

  List<String> pathOf(Column column) {
    return paths.getOrDefault(column.name(), List.of(column.name()));
  }

  /**
   * Returns a header's names. Where JSON was flattened, {@code a.b} is the column with that path.
   */
  List<String> namesIn(List<String> header) {
    List<String> found = new ArrayList<>(header.stream().map(Shape::normalize).toList());
    List<String> names = names();
    for (int i = 0; i < columns.size(); i++) {
      int place = found.indexOf(normalize(String.join(".", pathOf(columns.get(i)))));
      if (place >= 0 && !found.contains(names.get(i)) && !names.contains(found.get(place))) {
        found.set(place, names.get(i));
      }
    }
    return found;
  }
}

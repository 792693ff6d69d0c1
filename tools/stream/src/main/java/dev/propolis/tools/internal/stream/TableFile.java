package dev.propolis.tools.internal.stream;

import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Program.Field;
import dev.propolis.query.internal.plan.Plan;
import dev.propolis.query.internal.sql.Analysis;
import dev.propolis.query.internal.sql.Refusal;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.stream.input.EventFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A file with the rows of a query's lookup table. */
public final class TableFile {
  private TableFile() {}

  /** Returns each column's values by its name, as {@link LookupTable#encode} takes them. */
  public static Map<String, List<String>> read(String sql, Path file)
      throws IOException, CommandException {
    List<Field> fields = tableOf(sql).fields();
    List<List<@Nullable Object>> rows =
        EventFile.readRows(
            file,
            fields.stream().map(Field::column).toList(),
            fields.stream()
                .filter(field -> !field.nullable())
                .map(field -> field.column().name())
                .collect(Collectors.toSet()),
            Notices::say);
    Map<String, List<String>> columns = new LinkedHashMap<>();
    for (Field field : fields) {
      int place = columns.size();
      columns.put(
          field.column().name(),
          rows.stream().map(row -> Objects.toString(row.get(place), "")).toList());
    }
    return columns;
  }

  private static LookupTable tableOf(String sql) throws CommandException {
    try {
      return Analysis.analyse(sql, Plan::table)
          .orElseThrow(() -> new CommandException("the query joins with no table"));
    } catch (Refusal e) {
      throw new CommandException("the query is not valid: " + e.getMessage());
    }
  }
}

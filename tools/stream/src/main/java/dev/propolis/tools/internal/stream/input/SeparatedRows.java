package dev.propolis.tools.internal.stream.input;

import dev.propolis.tools.internal.stream.input.Lines.Line;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of one or more tables of separated text. */
final class SeparatedRows implements Rows {
  private final Lines lines;
  private final Consumer<String> notices;
  private SeparatedLayout layout;
  private boolean isFirst = true;

  SeparatedRows(Lines lines, SeparatedLayout layout, Consumer<String> notices) {
    this.lines = lines;
    this.layout = layout;
    this.notices = notices;
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (Line line = nextLine(); line != null; line = nextLine()) {
      try {
        List<String> cells = SeparatedLayout.split(layout.separator(), line.text());

        if (line.text().startsWith("#") && layout.isComment(cells)) {
          notices.accept(line + " is a comment, and is ignored");
        } else if (layout.isTotal(cells)) {
          notices.accept(line + " has totals, and is ignored");
        } else if (isFirst && SeparatedLayout.filled(cells) > 0 && layout.isUnits(cells)) {
          notices.accept(line + " has no time and no number, and is ignored as a row of units");
        } else if (SeparatedLayout.filled(cells) > 0
            && (layout.hasValue(cells) || !startsTable(line, cells))) {
          isFirst = false;
          return Row.of(line.toString(), layout.fields(cells));
        }
      } catch (BadValue e) {
        return Row.bad(line.toString(), e);
      }
    }
    return null;
  }

  private @Nullable Line nextLine() throws IOException {
    return lines.nextRecord(List.of(layout.separator()));
  }

  private boolean startsTable(Line line, List<String> cells) throws IOException {
    try {
      Optional<SeparatedLayout> next = layout.ofNextTable(cells);
      layout = next.orElse(layout);
      return next.isPresent();
    } catch (BadValue e) {
      // Its rows could pass for the first table's, with their values in the wrong columns.
      throw new IOException(line + " starts another table, and " + e.getMessage());
    }
  }
}

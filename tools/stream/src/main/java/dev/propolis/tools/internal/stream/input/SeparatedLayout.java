package dev.propolis.tools.internal.stream.input;

import dev.propolis.tools.internal.common.Separator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fields between separators, placed by a header or else in the order of the declaration. */
record SeparatedLayout(
    Separator separator,
    List<String> names,
    List<Integer> places,
    int width,
    @Nullable List<String> header)
    implements Layout {

  static SeparatedLayout inOrder(Separator separator, List<String> names) {
    return new SeparatedLayout(
        separator, names, IntStream.range(0, names.size()).boxed().toList(), names.size(), null);
  }

  static SeparatedLayout byHeader(Separator separator, List<String> header, List<String> names)
      throws BadValue {
    List<String> found = header.stream().map(Layout::normalize).toList();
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
        separator, names, names.stream().map(found::indexOf).toList(), filled(header), header);
  }

  static List<String> split(Separator separator, String line) throws BadValue {
    return separator
        .split(line)
        .orElseThrow(() -> new BadValue("its quotes do not pair up; a field cannot span lines"));
  }

  /** Returns the number of fields, without the empty ones that a spreadsheet adds at the end. */
  static int filled(List<String> fields) {
    int count = fields.size();
    while (count > 0 && fields.get(count - 1).isEmpty()) {
      count--;
    }
    return count;
  }

  @Override
  public List<String> fields(String line) throws BadValue {
    List<String> fields = split(separator, line);
    int filled = filled(fields);
    // Files that were joined repeat their header.
    if (filled == 0 || fields.equals(header)) {
      return List.of();
    }
    if (filled > width || fields.size() < width) {
      throw new BadValue(
          "it has %d fields, and the %s has %d%s"
              .formatted(
                  filled,
                  header == null ? "stream" : "header",
                  width,
                  separator == Separator.COMMA && filled > width
                      ? "; a number with a decimal comma needs quotes or another separator"
                      : ""));
    }
    List<String> result = new ArrayList<>(places.size());
    places.forEach(place -> result.add(fields.get(place)));
    return result;
  }

  /** A header has several different words and no number, where each row has at least its time. */
  @Override
  public Optional<Layout> ofNextTable(String line) throws BadValue {
    List<String> fields = separator.split(line).orElse(List.of());
    List<String> words =
        fields.stream().filter(field -> !field.isEmpty()).map(Layout::normalize).toList();
    Optional<String> lacking = names.stream().filter(name -> !words.contains(name)).findFirst();
    if (lacking.isEmpty()) {
      return Optional.of(byHeader(separator, fields, names));
    } else if (!line.startsWith("#")
        && words.size() > 1
        && words.stream().distinct().count() == words.size()
        && words.stream().noneMatch(Opening::startsAsNumber)
        && (separator != Separator.SPACES || !Collections.disjoint(words, names))) {
      throw new BadValue(
          "its header has no column " + lacking.get() + "; save each table as a file of its own");
    }
    return Optional.empty();
  }
}

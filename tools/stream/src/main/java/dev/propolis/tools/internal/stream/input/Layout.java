package dev.propolis.tools.internal.stream.input;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Where a file keeps each of the stream's columns. */
interface Layout {
  /** Returns the line's fields in the order of the columns, or none if it holds no event. */
  List<String> fields(String line) throws BadValue;

  /**
   * Returns the layout of the rows after this line if it is a header, and throws if that header
   * does not suit the stream.
   */
  default Optional<Layout> ofNextTable(String line) throws BadValue {
    return Optional.empty();
  }

  /** Returns the form in which a file's name for a column is compared with the query's. */
  static String normalize(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replace(' ', '_').replace('-', '_');
  }
}

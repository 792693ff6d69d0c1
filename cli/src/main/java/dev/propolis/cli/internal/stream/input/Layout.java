package dev.propolis.cli.internal.stream.input;

import java.util.List;
import java.util.Locale;

/** Where a file keeps each of the stream's columns. */
interface Layout {
  /** Returns the line's fields in the order of the columns, or none if it holds no event. */
  List<String> fields(String line) throws BadValue;

  /** Returns the form in which a file's name for a column is compared with the query's. */
  static String normalize(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replace(' ', '_').replace('-', '_');
  }
}

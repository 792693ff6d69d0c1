package dev.propolis.tools.internal.stream.input;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One event as its file has it, or the reason why it cannot be read.
 *
 * @param fields in the order of the columns, with null for NULL
 */
record Row(String place, List<@Nullable Field> fields, @Nullable BadValue fault) {
  static Row of(String place, List<@Nullable Field> fields) {
    return new Row(place, fields, null);
  }

  static Row bad(String place, BadValue fault) {
    return new Row(place, List.of(), fault);
  }
}

package dev.propolis.as.internal.console;

import java.util.List;
import java.util.Optional;

/**
 * What the page of a new secret says.
 *
 * @param fileName without its ending; present if the secrets go into a client's properties file
 */
record Shown(
    String title, String advice, List<Field> fields, String next, Optional<String> fileName) {
  /** {@code key} is its name in a client's file, if it goes into one. */
  record Field(String label, String key, String value) {
    static Field of(String label, String value) {
      return new Field(label, label, value);
    }

    @Override
    public String toString() {
      return label;
    }
  }

  static Shown of(String title, String advice, List<Field> fields, String next) {
    return new Shown(title, advice, fields, next, Optional.empty());
  }

  Shown inFile(String name) {
    return new Shown(title, advice, fields, next, Optional.of(name));
  }
}

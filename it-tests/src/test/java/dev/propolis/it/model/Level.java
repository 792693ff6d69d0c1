package dev.propolis.it.model;

import java.util.Locale;

/** A protection level, which each history has as one level of its topics. */
enum Level {
  PLAIN,
  SEALED,
  E2E;

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

package dev.propolis.as.internal.console;

import java.util.Map;

/** A form that came after its session had ended, and was not carried out. */
record LateForm(String path, Map<String, String> fields) {
  @Override
  public String toString() {
    return "LateForm[redacted]";
  }
}

package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonValue;

/** Shown only once. */
public record Secret(@JsonValue String reveal) {
  @Override
  public String toString() {
    return "(secret)";
  }
}

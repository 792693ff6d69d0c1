package dev.propolis.tools.internal.stream.input;

/**
 * A value as a file writes it.
 *
 * @param isLiteral whether it is JSON other than a string, whose spelling leaves nothing open
 */
record Field(String text, boolean isLiteral) {
  @Override
  public String toString() {
    return "a field";
  }
}

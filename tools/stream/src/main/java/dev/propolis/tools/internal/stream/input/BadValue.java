package dev.propolis.tools.internal.stream.input;

/** A field cannot be a value of its column. The message names the cause and quotes no data. */
final class BadValue extends Exception {
  private static final long serialVersionUID = 1;

  BadValue(String cause) {
    super(cause, null, false, false);
  }
}

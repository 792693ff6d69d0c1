package dev.propolis.query;

/** The codes of a window's status. */
final class Status {
  static final int COMPLETE = 0;
  static final int INCOMPLETE = 1;
  static final int OVERFLOW = 2;
  static final int DIVISION_BY_ZERO = 3;
  private static final int TOO_LARGE = 4;

  private Status() {}

  static boolean isFailure(long status) {
    return status > INCOMPLETE && status <= TOO_LARGE;
  }
}

package dev.propolis.cli.internal.stream;

import dev.propolis.query.ViolationException;

/** What the stream commands say on stderr. */
final class Notices {
  /**
   * The exit status after evidence of tampering, which a script can tell from a failure of its own.
   */
  static final int VIOLATION = 3;

  private Notices() {}

  static void say(String notice) {
    System.err.println("propolis: " + notice);
  }

  static int violation(ViolationException violation) {
    say("violation: " + violation.getMessage());
    return VIOLATION;
  }
}

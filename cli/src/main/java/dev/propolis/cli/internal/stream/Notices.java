package dev.propolis.cli.internal.stream;

import dev.propolis.query.ViolationException;

/** What the stream commands say on stderr. */
final class Notices {
  /** The exit status after a violation, which a script can tell from a failure of its own. */
  static final int VIOLATION = 3;

  private Notices() {}

  static void say(String notice) {
    System.err.println("propolis: " + notice);
  }

  static int violation(ViolationException violation) {
    say("violation: " + violation.getMessage());
    return VIOLATION;
  }

  static String late(long events) {
    return events
        + (events == 1 ? " late event is" : " late events are")
        + " dropped, being more than the stream's lateness behind an earlier one";
  }
}

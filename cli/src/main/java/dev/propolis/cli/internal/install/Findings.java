package dev.propolis.cli.internal.install;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What the doctor has found, in order. */
final class Findings {
  /** A check passes with a sentence, and fails by throwing one. */
  interface Check {
    String run() throws IOException, CommandException;
  }

  private final List<String> lines = new ArrayList<>();
  private boolean faulty;

  void check(String subject, Check check) {
    try {
      add("ok", subject, check.run());
    } catch (CommandException e) {
      fault(subject, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      fault(subject, CommandException.describe(e));
    }
  }

  void fault(String subject, String cause) {
    faulty = true;
    add("FAULT", subject, cause);
  }

  /** For a check that an earlier fault rules out. */
  void skip(String subject, String cause) {
    add("skip", subject, cause);
  }

  List<String> lines() {
    return lines;
  }

  boolean hasFault() {
    return faulty;
  }

  private void add(String verdict, String subject, String text) {
    // The broker's host wrote much of what is quoted.
    String printable =
        text.codePoints()
            .mapToObj(c -> Printable.of(Character.toString(c)))
            .collect(Collectors.joining());
    lines.add("%-5s  %s: %s".formatted(verdict, subject, printable));
  }
}

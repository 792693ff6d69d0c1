package dev.propolis.tools.internal.install;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the doctor has found, in order. */
public final class Findings {
  /** A check passes with a sentence, and fails by throwing one. */
  interface Check {
    String run() throws IOException, CommandException;
  }

  private final List<String> lines = new ArrayList<>();
  private boolean faulty;

  /** Examines a broker's home, the folder of {@code init}, or both. */
  public static Findings of(@Nullable Path hivemq, @Nullable Path dir)
      throws IOException, CommandException {
    Findings findings = new Findings();
    if (hivemq != null) {
      new BrokerChecks(hivemq, System.getenv(), Clock.systemUTC(), Machine.THIS)
          .run(findings, dir != null);
    }
    if (dir != null) {
      new AdminChecks(new StackFolder(dir), Machine.THIS).run(findings);
    }
    if (hivemq != null && dir != null) {
      findings.fault(
          "folder of init",
          "it is on one machine with a broker's home, so "
              + Machine.NO_PROTECTION
              + "; give each a machine of its own");
    }
    return findings;
  }

  void check(String subject, Check check) {
    try {
      add("ok", subject, check.run());
    } catch (IOException | CommandException e) {
      fault(subject, CommandException.describe(e));
    }
  }

  void fault(String subject, String cause) {
    faulty = true;
    add("FAULT", subject, cause);
  }

  /** For what works now, and will not for long. */
  void warn(String subject, String cause) {
    add("warn", subject, cause);
  }

  /** For a check that an earlier fault rules out. */
  void skip(String subject, String cause) {
    add("skip", subject, cause);
  }

  public List<String> lines() {
    return lines;
  }

  public boolean hasFault() {
    return faulty;
  }

  private void add(String verdict, String subject, String text) {
    // The broker's host wrote much of what is quoted.
    lines.add("%-5s  %s: %s".formatted(verdict, subject, Printable.whole(text)));
  }
}

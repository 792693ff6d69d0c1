package dev.propolis.cli.internal.install;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.install.Findings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis doctor}. It changes nothing, and calls only the server that is configured. */
@Command(name = "doctor", description = "Find the usual faults of an installation.")
public final class DoctorCommand implements Callable<Integer> {
  /** What to look at: either or both. */
  static final class Subjects {
    @Option(
        names = "--hivemq",
        paramLabel = "HOME",
        description = "A broker's home folder. Run this on its machine, with its environment.")
    @Nullable Path hivemq;

    @Option(names = "--dir", paramLabel = "D", description = "The folder of `init`.")
    @Nullable Path dir;
  }

  @ArgGroup(exclusive = false, multiplicity = "1")
  Subjects subjects;

  @Override
  public Integer call() throws IOException, CommandException {

    Findings findings = Findings.of(subjects.hivemq, subjects.dir);
    findings.lines().forEach(System.out::println);
    return findings.hasFault() ? 1 : 0;
  }
}

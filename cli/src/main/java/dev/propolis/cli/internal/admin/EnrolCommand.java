package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.ClientApi.IssuedEnrolment;
import dev.propolis.adminapi.internal.ClientApi.NewEnrolment;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin enrol}. The code alone goes to stdout, for a script to take. */
@Command(name = "enrol", description = "Print a code with which one client can register itself.")
final class EnrolCommand implements Callable<Integer> {
  @ParentCommand AdminCommand admin;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The client's name. Without it, the server makes one up.")
  Optional<String> name = Optional.empty();

  @Option(names = "--role", paramLabel = "ROLE", description = "The client joins this role.")
  List<String> roles = new ArrayList<>();

  @Option(names = "--expires-in", paramLabel = "SECONDS", description = "A day by default.")
  Optional<Long> seconds = Optional.empty();

  @Override
  public Integer call() throws IOException, CommandException {
    IssuedEnrolment issued = admin.api().issueEnrolment(new NewEnrolment(name, roles, seconds));
    Notices.say(EnrolmentCommands.describe(issued.enrolment()));
    System.out.println(issued.code().reveal());
    return 0;
  }
}

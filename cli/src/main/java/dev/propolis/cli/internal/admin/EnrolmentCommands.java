package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.ClientApi.Enrolment;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin enrolment}. */
@Command(name = "enrolment", description = "Manage the enrolment codes that are not yet used.")
final class EnrolmentCommands {
  @ParentCommand AdminCommand admin;

  static String describe(Enrolment enrolment) {
    List<String> roles = enrolment.roles();
    return "enrolment %s: %s, with %s, until %s"
        .formatted(
            enrolment.id(),
            enrolment.name().map(name -> "client " + name).orElse("one client"),
            roles.isEmpty() ? "no role" : "role " + String.join(" and ", roles),
            enrolment.expiresAt());
  }

  @Command(name = "list", description = "List what they give.")
  void list() throws IOException, CommandException {
    admin.json.list(admin.api().enrolments(), EnrolmentCommands::describe);
  }

  @Command(name = "remove", description = "Withdraw one by its number.")
  void remove(@Parameters(paramLabel = "NUMBER") long id) throws IOException, CommandException {
    admin.api().withdrawEnrolment(id);
    System.out.println("removed enrolment " + id);
  }
}

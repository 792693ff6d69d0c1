package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin enrolment}. */
@Command(name = "enrolment", description = "Manage the enrolment codes that are not yet used.")
final class EnrolmentCommands {
  @ParentCommand AdminCommand admin;

  static String describe(Json enrolment) throws CommandException {
    List<String> roles = enrolment.texts("roles");
    return "enrolment %s: %s, with %s, until %s"
        .formatted(
            enrolment.optionalText("id").orElseThrow(),
            enrolment.optionalText("name").map(name -> "client " + name).orElse("one client"),
            roles.isEmpty() ? "no role" : "role " + String.join(" and ", roles),
            enrolment.text("expires_at"));
  }

  @Command(name = "list", description = "List what they give.")
  void list() throws IOException, CommandException {
    for (Json each : admin.api().call("GET", "/enrolments", null).objects("enrolments")) {
      System.out.println(describe(each));
    }
  }

  @Command(name = "remove", description = "Withdraw one by its number.")
  void remove(@Parameters(paramLabel = "NUMBER") long id) throws IOException, CommandException {
    admin.api().call("DELETE", "/enrolments/" + id, null);
    System.out.println("removed enrolment " + id);
  }
}

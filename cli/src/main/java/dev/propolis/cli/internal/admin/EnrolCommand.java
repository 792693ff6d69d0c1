package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
  @Nullable String name;

  @Option(names = "--role", paramLabel = "ROLE", description = "The client joins this role.")
  List<String> roles = new ArrayList<>();

  @Option(names = "--expires-in", paramLabel = "SECONDS", description = "A day by default.")
  @Nullable Long seconds;

  @Override
  public Integer call() throws IOException, CommandException {
    Map<String, Object> terms = new HashMap<>(Map.of("roles", roles));
    if (name != null) {
      terms.put("name", name);
    }
    if (seconds != null) {
      terms.put("expires_in", seconds);
    }
    Json answer = admin.api().call("POST", "/enrolments", terms);
    System.err.println("propolis: " + EnrolmentCommands.describe(answer));
    System.out.println(answer.text("code"));
    return 0;
  }
}

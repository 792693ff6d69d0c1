package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin owner}. */
@Command(
    name = "owner",
    description = "Manage resource owners, who make the rules for their own topics.")
final class OwnerCommands {
  private static final String SUFFIX = ".token";

  @ParentCommand AdminCommand admin;

  @Command(name = "add", description = "Add an owner, and print the path of its token file.")
  void add(
      @Parameters(index = "0", paramLabel = "NAME") String name,
      @Parameters(
              index = "1..*",
              arity = "1..*",
              paramLabel = "FILTER",
              description = "A subtree, as in ward/3/#.")
          List<String> subtrees)
      throws IOException, CommandException {
    AdminApi api = admin.api();
    Path file = Administrator.secretFile(folder(), name, SUFFIX);
    Json answer = api.call("POST", "/owners", Map.of("name", name, "subtrees", subtrees));
    PrivateFiles.write(file, answer.text("token") + "\n");
    System.out.println(file);
  }

  @Command(name = "list", description = "List the owners with their subtrees.")
  void list() throws IOException, CommandException {
    for (Json each : admin.api().call("GET", "/owners", null).objects("owners")) {
      System.out.println(
          each.text("name") + ": " + Wording.whole(String.join(" ", each.texts("subtrees"))));
    }
  }

  @Command(name = "remove", description = "End an owner's token. Its rules stay.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.api().call("DELETE", "/owners/" + Administrator.checkName(name), null);
    Files.deleteIfExists(folder().resolve(name + SUFFIX));
    System.out.println("removed owner " + name + "; the rules that it added stay");
  }

  private Path folder() {
    return admin.folder().root().resolve("owners");
  }
}

package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.PeopleApi.Owner;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin owner}. */
@Command(
    name = "owner",
    description = "Manage resource owners, who make the rules for their own topics.")
final class OwnerCommands {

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
    System.out.println(admin.administrator().addOwner(new Owner(name, subtrees)));
  }

  @Command(name = "list", description = "List the owners with their subtrees.")
  void list() throws IOException, CommandException {
    admin.json.list(
        admin.api().owners(),
        each -> each.name() + ": " + Printable.whole(String.join(" ", each.subtrees())));
  }

  @Command(name = "remove", description = "End an owner's token. Its rules stay.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.administrator().removeOwner(name);
    System.out.println("removed owner " + name + "; the rules that it added stay");
  }
}

package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.PeopleApi.NewUser;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin user}. */
@Command(name = "user", description = "Manage the local accounts of the web console.")
final class UserCommands {
  @ParentCommand AdminCommand admin;

  static final class Role {
    @Option(names = "--administrator", required = true, description = "The user may do everything.")
    boolean administrator;

    @Option(
        names = "--owner",
        required = true,
        paramLabel = "OWNER",
        description = "The user acts as this resource owner.")
    @Nullable String owner;
  }

  @Command(name = "add", description = "Add a user, and print its generated password, once.")
  void add(@Parameters(paramLabel = "NAME") String name, @ArgGroup(multiplicity = "1") Role role)
      throws IOException, CommandException {
    NewUser user = new NewUser(name, role.administrator, Optional.ofNullable(role.owner));
    System.out.println(admin.api().addUser(user).reveal());
  }

  @Command(name = "list", description = "List the users with their roles.")
  void list() throws IOException, CommandException {
    admin.json.list(
        admin.api().users(),
        each -> each.name() + ": " + each.owner().map("owner "::concat).orElse("administrator"));
  }

  @Command(name = "remove", description = "End a user's account and sessions.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.api().removeUser(name);
    System.out.println("removed user " + name);
  }
}

package dev.propolis.cli.internal.admin;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.CommonApi.Named;
import dev.propolis.adminapi.internal.PolicyApi.Memberships;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin role} and {@code propolis admin group}, which take the same commands. */
abstract class HolderCommands {
  @Command(name = "role", description = "Manage roles, which give their rules to their clients.")
  static final class Roles extends HolderCommands {
    Roles() {
      super(Subject.Kind.ROLE);
    }
  }

  @Command(name = "group", description = "Manage groups, which give their roles to their clients.")
  static final class Groups extends HolderCommands {
    Groups() {
      super(Subject.Kind.GROUP);
    }
  }

  @ParentCommand AdminCommand admin;

  private final Subject.Kind kind;

  private HolderCommands(Subject.Kind kind) {
    this.kind = kind;
  }

  @Command(name = "add", description = "Add an empty one.")
  void add(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.api().addHolder(new Subject(kind, name));
    System.out.println("added " + kind.label() + " " + name);
  }

  @Command(name = "list", description = "List their names.")
  void list() throws IOException, CommandException {
    admin.json.list(admin.api().holders(kind).stream().map(Named::new).toList(), Named::name);
  }

  @Command(name = "show", description = "List what one holds, and what it is in.")
  void show(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    Memberships found = admin.api().memberships(new Subject(kind, name));
    admin.json.show(found, () -> Report.memberships(found));
  }

  @Command(name = "remove", description = "Remove one that is not in use.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    Subject holder = new Subject(kind, name);
    Report.change("removed " + Wording.subject(holder), admin.api().removeHolder(holder));
  }

  @Command(name = "join", description = "Add a member: a client, or to a group also a role.")
  void join(
      @Parameters(paramLabel = "NAME") String name,
      @ArgGroup(multiplicity = "1") ClientOrRole member)
      throws IOException, CommandException {
    Changed change = admin.api().addMember(new Subject(kind, name), member.subject());
    Report.change(
        Wording.subject(member.subject()) + " is in " + kind.label() + " " + name, change);
  }

  @Command(name = "leave", description = "Remove a member.")
  void leave(
      @Parameters(paramLabel = "NAME") String name,
      @ArgGroup(multiplicity = "1") ClientOrRole member)
      throws IOException, CommandException {
    Changed change = admin.api().removeMember(new Subject(kind, name), member.subject());
    Report.change(
        Wording.subject(member.subject()) + " has left " + kind.label() + " " + name, change);
  }
}

package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Subject;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin role} and {@code propolis admin group}, which take the same commands. */
abstract class HolderCommands {
  @Command(name = "role", description = "Manage roles, which give their rules to their clients.")
  static final class Roles extends HolderCommands {
    Roles() {
      super("role");
    }
  }

  @Command(name = "group", description = "Manage groups, which give their roles to their clients.")
  static final class Groups extends HolderCommands {
    Groups() {
      super("group");
    }
  }

  @ParentCommand AdminCommand admin;

  private final String kind;

  private HolderCommands(String kind) {
    this.kind = kind;
  }

  static void printMemberships(AdminApi api, Subject subject) throws CommandException {
    Json answer = api.call("GET", subject.path() + "/memberships", null);
    for (Json member : answer.objects("members")) {
      System.out.println("holds " + new Subject(member.text("kind"), member.text("name")));
    }
    for (Json holder : answer.objects("member_of")) {
      System.out.println("is in " + new Subject(holder.text("kind"), holder.text("name")));
    }
  }

  @Command(name = "add", description = "Add an empty one.")
  void add(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    admin.api().call("POST", "/" + kind + "s", Map.of("name", name));
    System.out.println("added " + new Subject(kind, name));
  }

  @Command(name = "list", description = "List their names.")
  void list() throws IOException, CommandException {
    for (Json each : admin.api().call("GET", "/" + kind + "s", null).objects(kind + "s")) {
      System.out.println(each.text("name"));
    }
  }

  @Command(name = "show", description = "List what one holds, and what it is in.")
  void show(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    printMemberships(admin.api(), new Subject(kind, name));
  }

  @Command(name = "remove", description = "Remove one that is not in use.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws IOException, CommandException {
    Subject holder = new Subject(kind, name);
    Wording.printChange("removed " + holder, admin.api().call("DELETE", holder.path(), null));
  }

  @Command(name = "join", description = "Add a member: a client, or to a group also a role.")
  void join(
      @Parameters(paramLabel = "NAME") String name,
      @ArgGroup(multiplicity = "1") ClientOrRole member)
      throws IOException, CommandException {
    changeMember("PUT", new Subject(kind, name), member.subject(), " is in ");
  }

  @Command(name = "leave", description = "Remove a member.")
  void leave(
      @Parameters(paramLabel = "NAME") String name,
      @ArgGroup(multiplicity = "1") ClientOrRole member)
      throws IOException, CommandException {
    changeMember("DELETE", new Subject(kind, name), member.subject(), " has left ");
  }

  private void changeMember(String method, Subject holder, Subject member, String relation)
      throws IOException, CommandException {
    Json answer = admin.api().call(method, holder.path() + member.path(), null);
    Wording.printChange(member + relation + holder, answer);
  }
}

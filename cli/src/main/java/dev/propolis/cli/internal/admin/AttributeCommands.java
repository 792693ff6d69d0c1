package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.Subject;
import dev.propolis.tools.internal.admin.Wording;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code propolis admin attr}. */
@Command(name = "attr", description = "Manage the attributes that fill placeholders in rules.")
final class AttributeCommands {
  @ParentCommand AdminCommand admin;

  @Command(name = "set", description = "Set an attribute to one topic level.")
  void set(
      @Parameters(paramLabel = "CLIENT") String client,
      @Parameters(paramLabel = "NAME") String name,
      @Parameters(paramLabel = "VALUE") String value)
      throws IOException, CommandException {
    Json answer = admin.api().call("PUT", path(client, name), Map.of("value", value));
    Wording.printChange("set " + name + " of " + client, answer);
  }

  @Command(name = "list", description = "List a client's attributes.")
  void list(@Parameters(paramLabel = "CLIENT") String client) throws IOException, CommandException {
    for (Json each : admin.api().call("GET", path(client), null).objects("attributes")) {
      System.out.println(each.text("name") + "=" + Wording.whole(each.text("value")));
    }
  }

  @Command(name = "remove", description = "Remove an attribute.")
  void remove(
      @Parameters(paramLabel = "CLIENT") String client,
      @Parameters(paramLabel = "NAME") String name)
      throws IOException, CommandException {
    Json answer = admin.api().call("DELETE", path(client, name), null);
    Wording.printChange("removed " + name + " of " + client, answer);
  }

  private static String path(String client) throws CommandException {
    return Subject.client(client).path() + "/attributes";
  }

  /** Every attribute's name is a valid name too, and so needs no escaping. */
  private static String path(String client, String name) throws CommandException {
    return path(client) + "/" + Administrator.checkName(name);
  }
}

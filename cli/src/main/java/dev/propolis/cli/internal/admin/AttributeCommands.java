package dev.propolis.cli.internal.admin;

import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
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
    Report.change("set " + name + " of " + client, admin.api().setAttribute(client, name, value));
  }

  @Command(name = "list", description = "List a client's attributes.")
  void list(@Parameters(paramLabel = "CLIENT") String client) throws IOException, CommandException {
    admin.json.list(
        admin.api().attributes(client), each -> each.name() + "=" + Printable.whole(each.value()));
  }

  @Command(name = "remove", description = "Remove an attribute.")
  void remove(
      @Parameters(paramLabel = "CLIENT") String client,
      @Parameters(paramLabel = "NAME") String name)
      throws IOException, CommandException {
    Report.change("removed " + name + " of " + client, admin.api().removeAttribute(client, name));
  }
}

package dev.propolis.cli.internal.admin;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.Json;
import dev.propolis.cli.internal.PrivateFiles;
import dev.propolis.cli.internal.stack.StackFolder;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Changes the policy of the stack that is running in a folder. */
public final class Administrator {
  private final StackFolder folder;
  private final Json stack;
  private final AdminApi api;

  public Administrator(StackFolder folder) throws IOException, CommandException {
    if (!Files.exists(folder.description())) {
      throw new CommandException(
          folder.root() + " holds no stack; start one with `propolis up --dir`");
    }
    this.folder = folder;
    stack = Json.read(folder.description());
    api = AdminApi.at(stack.text("as_url"), folder);
  }

  AdminApi api() {
    return api;
  }

  /** Adds a client, and returns its properties file. */
  public Path addClient(String name, List<String> publish, List<String> subscribe)
      throws IOException, CommandException {
    Path clients = PrivateFiles.createFolder(folder.clients());
    Path file = clients.resolve(checkName(name) + ".properties");
    // The secret is shown once, so all that could keep it from the disk is checked first.
    if (!Files.isWritable(clients)) {
      throw new AccessDeniedException(clients.toString());
    }
    List<Map.Entry<String, Object>> settings =
        new ArrayList<>(
            List.of(
                Map.entry("format.version", 1),
                Map.entry("as.url", stack.text("as_url")),
                Map.entry("audience", stack.text("audience")),
                Map.entry("broker.host", stack.text("broker_host")),
                Map.entry("broker.port", stack.number("broker_port")),
                Map.entry("ca.file", folder.caFile()),
                Map.entry("tee.accept-development", true),
                Map.entry("client.id", name)));
    settings.add(Map.entry("client.secret", api.addClient(name, publish, subscribe)));
    PrivateFiles.write(file, PrivateFiles.properties(settings));
    return file;
  }

  /** Revokes a client, and returns what to tell the operator. */
  String revokeClient(String name) throws CommandException {
    return api.revokeClient(checkName(name))
        .optionalText("credentials_expire_at")
        .map(time -> name + " is revoked; its last token and grant expire at " + time)
        .orElse(name + " is revoked, and holds no live token or grant");
  }

  /** Sets a filter's level, and returns what to tell the operator. */
  public String protect(String filter, ProtectionLevel level) throws CommandException {
    Json answer = api.protect(filter, level);
    for (Json other : answer.objects("still_protected_by")) {
      System.err.println(
          "propolis: topics under "
              + Printable.of(other.text("filter"))
              + " stay "
              + other.text("level")
              + ", since protection beats plain");
    }
    if (level == ProtectionLevel.E2E) {
      System.err.println(
          "propolis: this release carries no e2e messages, so these topics are closed to everyone");
    }
    return Wording.change(Printable.of(filter) + " is " + level.label(), answer);
  }

  static String checkName(String name) throws CommandException {
    try {
      return Names.check(name);
    } catch (FormatException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }
}

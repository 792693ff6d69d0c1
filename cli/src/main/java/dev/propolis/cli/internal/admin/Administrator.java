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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Changes the policy of the stack that is running in a folder. */
public final class Administrator {
  private static final Pattern SECRET_LINE = Pattern.compile("\\s*client\\.secret([\\s=:].*)?");

  private final StackFolder folder;
  private final Json stack;
  private final AdminApi api;

  public Administrator(StackFolder folder) throws IOException, CommandException {
    this(folder, folder.adminToken());
  }

  Administrator(StackFolder folder, Path tokenFile) throws IOException, CommandException {
    if (!Files.exists(folder.description())) {
      throw new CommandException(
          folder.root() + " holds no stack; start one with `propolis up --dir`");
    }
    this.folder = folder;
    stack = Json.read(folder.description());
    api = AdminApi.at(stack.text("as_url"), folder, tokenFile);
  }

  AdminApi api() {
    return api;
  }

  /** Returns the key that the relay of the stack's broker gave at its start, while that runs. */
  Optional<String> runningRelayKey() throws CommandException {
    return ProcessHandle.of(stack.number("broker_pid"))
        .flatMap(broker -> stack.optionalText("relay_key"));
  }

  /** Adds a client, and returns its properties file. */
  public Path addClient(String name, List<String> publish, List<String> subscribe)
      throws IOException, CommandException {
    Path file = SmallFiles.prepare(folder.clients(), name, ".properties");
    String settings = settingsFor(name);
    PrivateFiles.write(file, settings + secretLine(api.addClient(name, publish, subscribe)));
    return file;
  }

  /** Adds a role, with no rules, and puts the clients in it. */
  public void addRole(String name, List<String> clients) throws CommandException {
    api.call("POST", "/roles", Map.of("name", name));
    for (String client : clients) {
      api.call("PUT", new Subject("role", name).path() + Subject.client(client).path(), null);
    }
  }

  /** Resets a client's secret, and returns its properties file, in which all else stays. */
  Path resetSecret(String name) throws IOException, CommandException {
    Path file = SmallFiles.prepare(folder.clients(), name, ".properties");
    String settings =
        Files.exists(file)
            ? SmallFiles.read(file, SmallFiles.MAX_SIZE)
                .lines()
                .filter(line -> !SECRET_LINE.matcher(line).matches())
                .map(line -> line + "\n")
                .collect(Collectors.joining())
            : settingsFor(name);
    Json answer = api.call("POST", Subject.client(name).path() + "/secret", null);
    PrivateFiles.write(file, settings + secretLine(answer.text("secret")));
    answer
        .optionalText("older_grants_expire_at")
        .ifPresent(time -> System.err.println("propolis: " + Wording.tokensEnded(time)));
    return file;
  }

  /** Revokes a client, and returns what to tell the operator. */
  String revokeClient(String name) throws CommandException {
    return api.revokeClient(checkName(name))
        .optionalText("credentials_expire_at")
        .map(time -> name + " is revoked; " + Wording.tokensEnded(time))
        .orElse(name + " is revoked, and holds no live token or grant");
  }

  /** Sets a filter's level, and returns what to tell the operator. */
  public String protect(String filter, ProtectionLevel level) throws CommandException {
    return protect(filter, level, false);
  }

  String protect(String filter, ProtectionLevel level, boolean unsigned) throws CommandException {
    Json answer = api.protect(filter, level, unsigned);
    for (Json other : answer.objects("still_protected_by")) {
      System.err.println(
          "propolis: topics under "
              + Printable.of(other.text("filter"))
              + " stay "
              + other.text("level")
              + ", since protection beats plain");
    }
    if (unsigned) {
      System.err.println(
          "propolis: without signatures, a subscriber and the broker together can forge messages for the other subscribers");
    }
    Wording.noteOlderGrants(answer);
    return Wording.change(
        Printable.of(filter) + " is " + level.label() + (unsigned ? ", unsigned" : ""), answer);
  }

  private String settingsFor(String name) throws CommandException {
    return PrivateFiles.properties(
        List.of(
            Map.entry("format.version", 1),
            Map.entry("as.url", stack.text("as_url")),
            Map.entry("audience", stack.text("audience")),
            Map.entry("broker.host", stack.text("broker_host")),
            Map.entry("broker.port", stack.number("broker_port")),
            Map.entry("ca.file", folder.caFile()),
            Map.entry("tee.accept-development", true),
            Map.entry("client.id", name)));
  }

  private static String secretLine(String secret) {
    return PrivateFiles.properties(List.of(Map.entry("client.secret", secret)));
  }

  public static String checkName(String name) throws CommandException {
    try {
      return Names.check(name);
    } catch (FormatException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }
}

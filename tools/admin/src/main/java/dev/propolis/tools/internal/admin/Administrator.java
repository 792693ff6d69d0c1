package dev.propolis.tools.internal.admin;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Changes the policy of the authorization server that a folder names. */
public final class Administrator {
  private static final Pattern SECRET_LINE = Pattern.compile("\\s*client\\.secret([\\s=:].*)?");

  private final StackFolder folder;
  private final Endpoints endpoints;
  private final AdminApi api;

  public Administrator(StackFolder folder) throws IOException, CommandException {
    this(folder, folder.adminToken(), null);
  }

  /** {@code audience} names the broker that is meant, if the folder has several. */
  public Administrator(StackFolder folder, Path tokenFile, @Nullable String audience)
      throws IOException, CommandException {
    this.folder = folder;
    endpoints = Endpoints.open(folder, audience == null ? null : checkName(audience));
    api = AdminApi.at(endpoints.serverUrl(), folder, tokenFile);
  }

  public AdminApi api() {
    return api;
  }

  public Endpoints endpoints() {
    return endpoints;
  }

  /** Adds a client, and returns its properties file. */
  public Path addClient(String name, List<String> publish, List<String> subscribe)
      throws IOException, CommandException {
    Path file = secretFile(folder.clients(), name, ".properties");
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
  public Path resetSecret(String name) throws IOException, CommandException {
    Path file = secretFile(folder.clients(), name, ".properties");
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
  public String revokeClient(String name) throws CommandException {
    return ended(name + " is revoked", api.revokeClient(checkName(name)));
  }

  /** Retires a client, and returns what to tell the operator. */
  public String retireClient(String name) throws CommandException {
    return ended(name + " is retired", api.retireClient(checkName(name)));
  }

  private static String ended(String what, Json answer) {
    return answer
        .optionalText("credentials_expire_at")
        .map(time -> what + "; " + Wording.tokensEnded(time))
        .orElse(what + ", and holds no live token or grant");
  }

  /** Sets a filter's level, and returns what to tell the operator. */
  public String protect(String filter, ProtectionLevel level) throws CommandException {
    return protect(filter, level, false);
  }

  public String protect(String filter, ProtectionLevel level, boolean unsigned)
      throws CommandException {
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

  /** Returns what a level would cost, one line for each client. */
  public List<String> wouldLoseAccess(String filter, ProtectionLevel level, boolean unsigned)
      throws CommandException {
    Map<String, ?> request =
        Map.of("filter", filter, "level", level.label(), "unsigned", unsigned, "dry_run", true);
    List<String> lines = new ArrayList<>();
    for (Json client : api.call("PUT", "/protections", request).objects("would_lose_access")) {
      lines.add(Printable.of(client.text("name")) + ": " + Wording.loss(client.text("reason")));
    }
    return lines;
  }

  public String settingsFor(String name) throws IOException, CommandException {
    return "format.version=1\n"
        + PrivateFiles.properties(endpoints.clientSettings())
        + PrivateFiles.properties(List.of(Map.entry("client.id", name)));
  }

  public static String secretLine(String secret) {
    return PrivateFiles.properties(List.of(Map.entry("client.secret", secret)));
  }

  public static String checkName(String name) throws CommandException {
    try {
      return Names.check(name);
    } catch (FormatException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }

  /** Returns a file for a secret, having checked all that could keep the secret from the disk. */
  public static Path secretFile(Path folder, String name, String suffix)
      throws IOException, CommandException {
    Path file = folder.resolve(checkName(name) + suffix);
    if (!Files.isWritable(PrivateFiles.createFolder(folder))) {
      throw new AccessDeniedException(folder.toString());
    }
    return file;
  }
}

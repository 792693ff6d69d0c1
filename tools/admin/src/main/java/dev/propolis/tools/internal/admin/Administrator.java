package dev.propolis.tools.internal.admin;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.ClientApi.NewClient;
import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.PeopleApi.Owner;
import dev.propolis.adminapi.internal.Secret;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    api = new AdminApi(endpoints.serverUrl(), folder, tokenFile);
  }

  public StackFolder folder() {
    return folder;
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
    Path file = ClientFiles.toWrite(folder, name);
    String settings = settingsFor(name);
    Secret secret = api.addClient(new NewClient(name, publish, subscribe));
    PrivateFiles.write(file, settings + secretLine(secret));
    return file;
  }

  /** Adds a role, with no rules, and puts the clients in it. */
  public void addRole(String name, List<String> clients) throws CommandException {
    api.addHolder(Subject.role(name));
    for (String client : clients) {
      api.addMember(Subject.role(name), Subject.client(client));
    }
  }

  /** Resets a client's secret in its properties file, in which all else stays. */
  public Changed resetSecret(String name) throws IOException, CommandException {
    return saveSecret(name, api::resetSecret);
  }

  /** Writes the secret of the client's new device, as {@link #resetSecret} does. */
  public Changed replaceDevice(String name) throws IOException, CommandException {
    return saveSecret(name, api::replaceDevice);
  }

  private interface SecretSource {
    NewSecret next(String name) throws CommandException;
  }

  private Changed saveSecret(String name, SecretSource source)
      throws IOException, CommandException {
    Path file = ClientFiles.toWrite(folder, name);
    String settings =
        Files.exists(file)
            ? SmallFiles.read(file, SmallFiles.MAX_SIZE)
                .lines()
                .filter(line -> !SECRET_LINE.matcher(line).matches())
                .map(line -> line + "\n")
                .collect(Collectors.joining())
            : settingsFor(name);
    NewSecret answer = source.next(name);
    PrivateFiles.write(file, settings + secretLine(answer.secret()));
    return answer.change();
  }

  /** Sets a filter's level, and returns what to tell the operator. */
  public String protect(String filter, ProtectionLevel level) throws CommandException {
    ProtectionChange answer = api.protect(filter, level, false);
    return Wording.change(Wording.protection(answer.protection()), answer.change());
  }

  /** Adds a broker, and returns a file with the values for its extension. */
  public Path addBroker(String audience) throws IOException, CommandException {
    String rootKey = api.rootKey();
    Path file = secretFile(folder.brokers(), audience, ".properties");
    AddedBroker broker = api.registerBroker(audience);
    PrivateFiles.write(
        file,
        PrivateFiles.properties(
            List.of(
                Map.entry("root-key", rootKey),
                Map.entry("audience", audience),
                Map.entry("secret", broker.secret().reveal()),
                Map.entry("token-key", broker.tokenKey().reveal()))));
    return file;
  }

  /** Removes a broker, and with it its secret and its address in this folder. */
  public Changed removeBroker(String audience) throws IOException, CommandException {
    if (endpoints instanceof StackEndpoints && audience.equals(StackFolder.AUDIENCE)) {
      throw new CommandException("that is the stack's own broker, without which `up` cannot start");
    }
    Changed change = api.removeBroker(audience);
    Files.deleteIfExists(folder.brokers().resolve(audience + ".properties"));
    if (endpoints instanceof InstalledEndpoints installed) {
      installed.removeBroker(audience);
    }
    return change;
  }

  /** Adds a resource owner, and returns its token file. */
  public Path addOwner(Owner owner) throws IOException, CommandException {
    Path file = secretFile(folder.root().resolve("owners"), owner.name(), ".token");
    PrivateFiles.write(file, api.addOwner(owner).reveal() + "\n");
    return file;
  }

  public void removeOwner(String name) throws IOException, CommandException {
    api.removeOwner(name);
    Files.deleteIfExists(folder.root().resolve("owners").resolve(name + ".token"));
  }

  /** Returns whether it had the old key, with which {@code up} would start the old root's relay. */
  public boolean replaceRootOfOwnBroker(String oldRoot, String root)
      throws IOException, CommandException {
    Path config = folder.root().resolve("broker/extensions/propolis/conf/config.xml");
    String text = Files.exists(config) ? SmallFiles.read(config, SmallFiles.MAX_SIZE) : "";
    if (!text.contains(oldRoot)) {
      return false;
    }
    PrivateFiles.write(config, text.replace(oldRoot, root));
    return true;
  }

  public String settingsFor(String name) throws IOException, CommandException {
    return commonSettings() + nameLine(name);
  }

  /** Returns the lines that every client's properties file starts with. */
  public String commonSettings() throws IOException, CommandException {
    return "format.version=1\n" + PrivateFiles.properties(endpoints.clientSettings());
  }

  public static String nameLine(String name) {
    return PrivateFiles.properties(List.of(Map.entry("client.id", name)));
  }

  public static String secretLine(Secret secret) {
    return PrivateFiles.properties(List.of(Map.entry("client.secret", secret.reveal())));
  }

  public static String checkName(String name) throws CommandException {
    return CommandException.checked("", () -> Names.checkAscii(name));
  }

  public static String checkClientName(String name) throws CommandException {
    return CommandException.checked("", () -> Names.check(name));
  }

  /** Returns a file for a secret, having checked all that could keep the secret from the disk. */
  public static Path secretFile(Path folder, String name, String suffix)
      throws IOException, CommandException {
    Path file = folder.resolve(checkName(name) + suffix);
    requireWritable(folder);
    return file;
  }

  static void requireWritable(Path folder) throws IOException {
    if (!Files.isWritable(PrivateFiles.createFolder(folder))) {
      throw new AccessDeniedException(folder.toString());
    }
  }
}

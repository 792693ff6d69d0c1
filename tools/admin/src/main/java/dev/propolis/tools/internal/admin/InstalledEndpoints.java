package dev.propolis.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The folder of {@code propolis init}. */
public final class InstalledEndpoints implements Endpoints {
  private static final int VERSION = 1;
  private static final String BROKER_FILE = "broker.json";
  private static final String SERVER_CA = "as-ca.pem";

  private final StackFolder folder;
  private final @Nullable String chosenAudience;
  private final String serverUrl;

  public InstalledEndpoints(StackFolder folder, @Nullable String chosenAudience)
      throws IOException, CommandException {
    this.folder = folder;
    this.chosenAudience = chosenAudience;
    serverUrl = read(folder.installation(), site -> site.text("as_url"));
  }

  public static InstalledEndpoints open(StackFolder folder) throws IOException, CommandException {
    if (!Files.exists(folder.installation())) {
      throw new CommandException(folder.root() + " was not written by `propolis init server`");
    }
    return new InstalledEndpoints(folder, null);
  }

  public static void create(StackFolder folder, HttpsUrl server) throws IOException {
    PrivateFiles.write(folder.clients().resolve(SERVER_CA), Files.readAllBytes(folder.caFile()));
    Json.save(folder.installation(), Map.of("version", VERSION, "as_url", server.toString()));
  }

  /** Notes how clients reach a broker. */
  public void addBroker(
      String audience, String host, int port, String caPem, boolean acceptDevelopmentTee)
      throws IOException {
    PrivateFiles.write(brokerCaOfClients(audience), caPem);
    Json.save(
        brokerFile(audience),
        Map.of(
            "version",
            VERSION,
            "host",
            host,
            "port",
            port,
            "accept_development_tee",
            acceptDevelopmentTee));
  }

  @Override
  public String serverUrl() {
    return serverUrl;
  }

  void removeBroker(String audience) throws IOException {
    Files.deleteIfExists(brokerFile(audience));
  }

  public List<String> audiences() throws IOException {
    if (!Files.isDirectory(folder.brokers())) {
      return List.of();
    }
    try (Stream<Path> brokers = Files.list(folder.brokers())) {
      return brokers
          .filter(broker -> Files.exists(broker.resolve(BROKER_FILE)))
          .map(broker -> String.valueOf(broker.getFileName()))
          .sorted()
          .toList();
    }
  }

  @Override
  public String audience() throws IOException, CommandException {
    if (chosenAudience != null) {
      return chosenAudience;
    }
    List<String> audiences = audiences();
    if (audiences.size() != 1) {
      throw new CommandException(
          audiences.isEmpty()
              ? folder.root() + " has no broker yet; add one with `propolis init broker`"
              : "name a broker with --audience: " + String.join(", ", audiences));
    }
    return audiences.get(0);
  }

  @Override
  public List<Map.Entry<String, Object>> clientSettings() throws IOException, CommandException {
    String audience = audience();
    if (!Files.exists(brokerFile(audience))) {
      throw new CommandException("`propolis init broker` has not set up " + audience + " here");
    }

    refreshServerCaOfClients();
    // Relative paths, since the file is copied to a device.
    return read(
        brokerFile(audience),
        broker ->
            List.of(
                Map.entry("as.url", serverUrl),
                Map.entry("as.ca.file", SERVER_CA),
                Map.entry("audience", audience),
                Map.entry("broker.host", broker.text("host")),
                Map.entry("broker.port", broker.number("port")),
                Map.entry("ca.file", brokerCa(audience)),
                Map.entry("tee.accept-development", broker.flag("accept_development_tee"))));
  }

  public String brokerHost(String audience) throws IOException, CommandException {
    return read(brokerFile(audience), broker -> broker.text("host"));
  }

  public Path serverCaOfClients() {
    return folder.clients().resolve(SERVER_CA);
  }

  public Path brokerCaOfClients(String audience) {
    return folder.clients().resolve(brokerCa(audience));
  }

  /** The folder's own file may have been edited since it was copied. */
  private void refreshServerCaOfClients() throws IOException {
    Path copy = serverCaOfClients();
    byte[] wanted = serverCas().getBytes(UTF_8);
    if (!Files.exists(copy) || !Arrays.equals(Files.readAllBytes(copy), wanted)) {
      PrivateFiles.write(copy, wanted);
    }
  }

  /** Returns the server's CAs in PEM. A key beside them must reach no device and no broker. */
  public String serverCas() throws IOException {
    try {
      return PrivateCa.pem(PemTrust.certificates("CA file", folder.caFile()));
    } catch (GeneralSecurityException e) {
      throw new IOException(folder.caFile() + " holds a damaged certificate", e);
    }
  }

  private Path brokerFile(String audience) {
    return folder.brokers().resolve(audience).resolve(BROKER_FILE);
  }

  private static String brokerCa(String audience) {
    return "broker-" + audience + "-ca.pem";
  }

  private static <T> T read(Path file, JsonMembers.Reader<T> reader)
      throws IOException, CommandException {
    return Json.read(
        file,
        json -> {
          if (json.number("version") != VERSION) {
            throw new FormatException(
                file
                    + " has version "
                    + json.number("version")
                    + ", and this release reads "
                    + VERSION);
          }
          return reader.read(json);
        });
  }
}

package dev.propolis.tools.internal.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Distribution;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A stock HiveMQ's home folder, with the packaged extension in it, and its command line. */
final class BrokerHome {
  private static final String GUEST_ADDRESS = "10.0.2.15";
  private static final int GUEST_PORT = 8883;
  private static final Set<String> KEPT_ON_UPGRADE = Set.of("conf", "state");

  private final StackFolder folder;
  private final StackSettings settings;
  private final Path home;
  private final Path extension;

  BrokerHome(StackFolder folder, StackSettings settings) {
    this.folder = folder;
    this.settings = settings;
    home = folder.brokerHome();
    extension = home.resolve("extensions/propolis");
  }

  void create(PrivateCa ca, X509Certificate deviceRoot)
      throws IOException, GeneralSecurityException {
    PrivateCa.Server tls = ca.issue("Propolis broker", StackFolder.HOST, "localhost");
    String password = Base64Url.encode(Entropy.bytes(24));
    PrivateFiles.write(home.resolve("conf/broker.jks"), tls.identity().keyStore(password));
    PrivateFiles.write(certificateFile(), PrivateCa.pem(tls.certificate()));
    String stockListener = "";
    if (settings.hasStockListener()) {
      PrivateFiles.write(
          home.resolve("conf/devices.jks"),
          PrivateCa.jks("devices", new KeyStore.TrustedCertificateEntry(deviceRoot), password));
      stockListener =
          template("broker-stock-listener.xml")
              .formatted(settings.stockPort(), StackFolder.HOST, password);
    }
    PrivateFiles.write(
        home.resolve("conf/config.xml"),
        template("broker.xml")
            .formatted(
                inGuest() ? GUEST_PORT : settings.brokerPort(),
                inGuest() ? GUEST_ADDRESS : StackFolder.HOST,
                password,
                stockListener));
    // The guest cannot reach the stack's folder, so its audit events are only in the broker's log.
    PrivateFiles.write(
        home.resolve("conf/logback.xml"),
        template("broker-logback.xml")
            .formatted(inGuest() ? "" : template("broker-audit-log.xml")));
  }

  private Path certificateFile() {
    return home.resolve("conf/broker.pem");
  }

  /** Installs the extension as it is built now, and keeps its configuration and state. */
  void installExtension() throws IOException, CommandException {
    Path source = Distribution.extension();
    try (Stream<Path> installed = Files.list(PrivateFiles.createFolder(extension))) {
      for (Path old :
          installed
              .filter(path -> !KEPT_ON_UPGRADE.contains(String.valueOf(path.getFileName())))
              .toList()) {
        PrivateFiles.deleteTree(old);
      }
    }
    // The state stays beside the extension, where the QEMU guest mounts its disk.
    PrivateFiles.createFolder(extension.resolve("state"));
    try (Stream<Path> paths = Files.walk(source)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        Path target = extension.resolve(source.relativize(file));
        PrivateFiles.createFolder(requireNonNull(target.getParent()));
        Files.copy(file, target, StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /**
   * Registers the broker with the server and configures the extension, unless that has been done.
   */
  void configureExtension(AdminApi admin) throws IOException, CommandException {
    Path config = extension.resolve("conf/config.xml");
    if (Files.exists(config)) {
      return;
    }
    String rootKey = admin.rootKey();
    PrivateFiles.write(config.resolveSibling("ca.pem"), Files.readAllBytes(folder.caFile()));
    AddedBroker broker = admin.registerBroker(StackFolder.AUDIENCE);
    String url =
        inGuest()
            ? "https://" + ServerHome.NAME_IN_GUEST + ":" + settings.serverPort()
            : settings.serverUrl();
    PrivateFiles.write(
        config,
        template("extension.xml")
            .formatted(
                url,
                settings.serverUrl(),
                rootKey,
                StackFolder.AUDIENCE,
                broker.secret().reveal(),
                broker.tokenKey().reveal(),
                settings.hasStockListener() ? template("extension-stock-listener.xml") : "",
                inGuest() ? "optee" : "simulator"));
  }

  /** Lets the server tell clients which key to expect of the broker. */
  void registerTlsKey(AdminApi admin) throws IOException, CommandException {
    admin.registerTlsKey(StackFolder.AUDIENCE, Files.readString(certificateFile()));
  }

  /** Lets the console write files like those of {@code client add}. */
  void registerAddress(AdminApi admin) throws IOException, CommandException {
    String ca = Files.readString(folder.caFile());
    admin.setAddress(
        StackFolder.AUDIENCE,
        new BrokerAddress(
            StackFolder.HOST, settings.brokerPort(), ca, ca, /* acceptDevelopmentTee= */ true));
  }

  ProcessBuilder command() throws CommandException {
    String jars = Distribution.brokerJars().toString();
    List<String> command =
        inGuest()
            ? List.of(
                Distribution.guestBrokerScript().toString(),
                "--home",
                home.toString(),
                "--lib",
                jars,
                "--state",
                folder.root().resolve("guest").toString(),
                "--port",
                String.valueOf(settings.brokerPort()),
                "--as-port",
                String.valueOf(settings.serverPort()))
            : List.of(
                Distribution.java(),
                "-Xmx1g",
                "--enable-native-access=ALL-UNNAMED",
                "-Djava.net.preferIPv4Stack=true",
                "-Dhivemq.home=" + home,
                "-cp",
                jars + "/*",
                "com.hivemq.HiveMQServer");
    return new ProcessBuilder(command).directory(home.toFile());
  }

  private boolean inGuest() {
    return settings.tee() == Tee.QEMU;
  }

  private static String template(String name) throws IOException {
    return IOUtils.toString(BrokerHome.class.getResource(name), UTF_8);
  }
}

package dev.propolis.cli.internal.install;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis init broker}. */
@Command(
    name = "broker",
    description =
        "Register a broker with the running server, and write the files to copy into its home.")
final class InitBrokerCommand implements Callable<Integer> {
  private static final String NO_TEE = "none";

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "The folder of `init server`.")
  Path dir;

  @Option(
      names = "--audience",
      required = true,
      paramLabel = "AUDIENCE",
      description = "A name for the broker.")
  String audience;

  @Option(
      names = "--host",
      required = true,
      paramLabel = "HOST",
      description = "Where clients reach the broker.")
  String host;

  @Option(names = "--port", paramLabel = "PORT", description = "Its TLS port. Default: 8883.")
  int port = 8883;

  @Option(
      names = "--tee",
      required = true,
      paramLabel = "optee|optee-development|simulator|none",
      description = "Where its relay runs. Without one it has no sealed topics.")
  String tee;

  @Option(
      names = "--ca",
      paramLabel = "PEM",
      description =
          "The CA of the broker's TLS listener. Default: write a new listener, with a key from a new CA.")
  @Nullable Path caFile;

  @Option(
      names = "--same-machine",
      description =
          "Accept a broker on the server's machine, as for a trial. That protects nothing from its host.")
  boolean sameMachine;

  Machine machine = Machine.THIS;

  @Override
  public Integer call() throws IOException, CommandException, GeneralSecurityException {
    StackFolder folder = new StackFolder(dir);
    InstalledEndpoints endpoints = InstalledEndpoints.open(folder);
    Path home = folder.brokers().resolve(Administrator.checkName(audience)).resolve("hivemq");
    String brokerHost = Inputs.host("--host", host);
    Inputs.port(port);
    Optional<TeeKind> kind = TeeKind.ofLabel(tee);
    if (kind.isEmpty() && !tee.equals(NO_TEE)) {
      throw new CommandException("--tee must be optee, optee-development, simulator or none");
    }
    Path conf = home.resolve("extensions/propolis/conf");
    if (Files.exists(home)) {
      throw new CommandException(home + " exists, and init never replaces keys");
    }
    checkPlacement(Placement.of(machine, endpoints.serverUrl(), brokerHost));
    Optional<String> ownCa =
        caFile == null ? Optional.empty() : Optional.of(Inputs.certificates("CA file", caFile));
    AdminApi api = new Administrator(folder).api();
    String rootKey = api.rootKey();

    // The server shows a broker's secret only once, so all else that can fail comes first.
    PrivateFiles.write(conf.resolve("ca.pem"), Files.readAllBytes(folder.caFile()));
    String ca = ownCa.isPresent() ? ownCa.get() : writeListener(home, brokerHost);
    Json broker;
    try {
      broker = api.registerBroker(audience);
    } catch (CommandException e) {
      PrivateFiles.deleteTree(home);
      throw e;
    }
    PrivateFiles.write(
        conf.resolve("config.xml"), extensionConfig(endpoints.serverUrl(), rootKey, broker, kind));
    boolean development = kind.filter(TeeKind::isDevelopment).isPresent();
    endpoints.addBroker(audience, brokerHost, port, ca, development);

    System.out.println(home);
    if (development) {
      System.err.println(
          "propolis: WARNING: this TEE protects nothing from the broker's host, and this broker's clients will accept it");
    }
    System.err.println(
        "propolis: copy that folder's content into HiveMQ's home, for the broker's user alone to read");
    if (ownCa.isEmpty()) {
      System.err.println(
          "propolis: add the listener in conf/propolis-listener.xml to HiveMQ's conf/config.xml");
    }
    return 0;
  }

  private void checkPlacement(Placement placement) throws CommandException {
    Placement.Verdict verdict = placement.verdict();
    if (sameMachine) {
      System.err.println("propolis: WARNING: on the server's machine, " + Machine.NO_PROTECTION);
    } else if (verdict == Placement.Verdict.TOGETHER || verdict == Placement.Verdict.ONE_ADDRESS) {
      throw new CommandException(
          placement.evidence()
              + ". On one machine, "
              + Machine.NO_PROTECTION
              + ". Give each a machine of its own, or add --same-machine for a trial"
              + (verdict == Placement.Verdict.ONE_ADDRESS
                  ? ", or if that address only forwards to two machines"
                  : ""));
    } else if (verdict == Placement.Verdict.UNKNOWN) {
      System.err.println(
          "propolis: "
              + placement.evidence()
              + "; once it runs, have `propolis doctor --hivemq` check that it is not the server's machine");
    }
  }

  /** Returns the new CA. It is not the server's, so that the broker can never pass for that. */
  private String writeListener(Path home, String brokerHost)
      throws GeneralSecurityException, IOException {
    PrivateCa ca = new PrivateCa("Propolis broker CA " + Base64Url.encode(Entropy.bytes(6)));
    PrivateCa.Server tls = ca.issue("Propolis broker", brokerHost);
    String password = Base64Url.encode(Entropy.bytes(24));
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry(
        "broker",
        tls.keys().getPrivate(),
        password.toCharArray(),
        new Certificate[] {tls.certificate()});
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    store.store(encoded, password.toCharArray());
    PrivateFiles.write(home.resolve("conf/propolis.jks"), encoded.toByteArray());
    PrivateFiles.write(
        home.resolve("conf/propolis-listener.xml"),
        """
        <tls-tcp-listener>
          <name>propolis</name>
          <port>%1$d</port>
          <bind-address>%2$s</bind-address>
          <tls>
            <keystore>
              <path>conf/propolis.jks</path>
              <password>%3$s</password>
              <private-key-password>%3$s</private-key-password>
            </keystore>
          </tls>
        </tls-tcp-listener>
        """
            .formatted(port, Inputs.isLoopback(brokerHost) ? brokerHost : "0.0.0.0", password));
    return Inputs.pem(ca.certificate());
  }

  private String extensionConfig(String url, String rootKey, Json broker, Optional<TeeKind> kind)
      throws CommandException {
    return """
        <?xml version="1.0" encoding="UTF-8"?>
        <propolis version="1">
          <authorization-server>
            <url>%s</url>
            <ca-file>ca.pem</ca-file>
            <root-key>%s</root-key>
          </authorization-server>
          <broker>
            <audience>%s</audience>
            <secret>%s</secret>
            <token-key>%s</token-key>
          </broker>
        %s</propolis>
        """
        .formatted(
            url,
            rootKey,
            audience,
            broker.text("secret"),
            broker.text("token_key"),
            kind.map(known -> known == TeeKind.SIMULATOR ? "simulator" : "optee")
                .map(backEnd -> "  <tee>\n    <back-end>" + backEnd + "</back-end>\n  </tee>\n")
                .orElse(""));
  }
}

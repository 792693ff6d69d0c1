package dev.propolis.tools.internal.install;

import dev.propolis.adminapi.internal.BrokerApi.AddedBroker;
import dev.propolis.adminapi.internal.BrokerApi.BrokerAddress;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.certificates.CaKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Registers a broker with the running server, and writes the files to copy into its home.
 *
 * @param caFile null for a new listener, with a key from a new CA
 */
public record BrokerSetup(
    StackFolder folder,
    String audience,
    String host,
    int port,
    Optional<TeeKind> kind,
    @Nullable Path caFile,
    boolean sameMachine) {
  /** Returns the folder of those files. */
  public Path write(Machine machine)
      throws IOException, CommandException, GeneralSecurityException {

    InstalledEndpoints endpoints = InstalledEndpoints.open(folder);
    Path home = folder.filesOfBroker(Administrator.checkName(audience));
    String brokerHost = Inputs.host("--host", host);
    Inputs.port(port);

    Path conf = home.resolve("extensions/propolis/conf");
    if (Files.exists(home)) {
      throw new CommandException(home + " exists, and init never replaces keys");
    }
    checkPlacement(Placement.of(machine, endpoints.serverUrl(), brokerHost));
    Optional<String> ownCa =
        caFile == null ? Optional.empty() : Optional.of(Inputs.certificates("CA file", caFile));
    String serverCas = endpoints.serverCas();
    AdminApi api = new Administrator(folder).api();
    String rootKey = api.rootKey();

    // The server shows a broker's secret only once, so all else that can fail comes first.
    PrivateFiles.write(conf.resolve("ca.pem"), serverCas);
    CaKeys caKeys = CaKeys.ofBroker(folder, audience);
    // It is not the server's CA, so that the broker can never pass for that.
    PrivateCa newCa = caKeys.newCa();
    String ca = ownCa.orElse(PrivateCa.pem(newCa.certificate()));
    if (ownCa.isEmpty()) {
      writeListener(home, brokerHost, newCa.issue(caKeys.title(), brokerHost).identity());
      caKeys.keep(newCa);
    }
    AddedBroker broker;
    try {
      broker = api.registerBroker(audience);
    } catch (CommandException e) {
      PrivateFiles.deleteTree(home);
      caKeys.delete(newCa.certificate());
      throw e;
    }
    PrivateFiles.write(
        conf.resolve("config.xml"), extensionConfig(endpoints.serverUrl(), rootKey, broker));
    boolean development = kind.filter(TeeKind::isDevelopment).isPresent();
    endpoints.addBroker(audience, brokerHost, port, ca, development);
    try {
      api.setAddress(audience, new BrokerAddress(brokerHost, port, ca, serverCas, development));
    } catch (CommandException e) {
      // The broker is registered and usable, and a second run could not register it again.
      Notices.say(
          "the console gives no client files for this broker until you set its address there: "
              + e.getMessage());
    }
    return home;
  }

  private void checkPlacement(Placement placement) throws CommandException {
    Placement.Verdict verdict = placement.verdict();
    if (sameMachine) {
      Notices.say("WARNING: on the server's machine, " + Machine.NO_PROTECTION);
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
      Notices.say(
          placement.evidence()
              + "; once it runs, have `propolis doctor --hivemq` check that it is not the server's machine");
    }
  }

  private void writeListener(Path home, String brokerHost, ServerIdentity tls)
      throws GeneralSecurityException, IOException {
    String password = Base64Url.encode(Entropy.bytes(24));
    PrivateFiles.write(home.resolve("conf/propolis.jks"), tls.keyStore(password));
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
  }

  private String extensionConfig(String url, String rootKey, AddedBroker broker)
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
            broker.secret().reveal(),
            broker.tokenKey().reveal(),
            kind.map(known -> known == TeeKind.SIMULATOR ? "simulator" : "optee")
                .map(backEnd -> "  <tee>\n    <back-end>" + backEnd + "</back-end>\n  </tee>\n")
                .orElse(""));
  }
}

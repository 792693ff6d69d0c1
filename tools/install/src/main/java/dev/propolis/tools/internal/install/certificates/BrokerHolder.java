package dev.propolis.tools.internal.install.certificates;

import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.common.Xml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Optional;

/**
 * A broker's certificate, in the key store of the listener that {@code init broker} has written.
 */
record BrokerHolder(StackFolder folder, InstalledEndpoints endpoints, String audience)
    implements Holder {
  @Override
  public String host() throws IOException, CommandException {
    return endpoints.brokerHost(audience);
  }

  @Override
  public CaKeys caKeys() {
    return CaKeys.ofBroker(folder, audience);
  }

  @Override
  public Path caFile() {
    return endpoints.brokerCaOfClients(audience);
  }

  @Override
  public void tellServer(String pem) throws IOException, CommandException {
    new Administrator(folder).api().setBrokerCa(audience, pem);
  }

  @Override
  public List<Path> trust(String pem) throws IOException {
    PrivateFiles.write(caFile(), pem);
    return List.of(caFile());
  }

  @Override
  public boolean hasIdentity() {
    return Files.exists(keyStore());
  }

  @Override
  public ServerIdentity identity() throws IOException, CommandException {
    if (!hasIdentity()) {
      throw new CommandException(
          keyStore()
              + " is missing. If you have moved it away, put it back. If the broker has a listener of"
              + " your own, replace that listener's key store, which HiveMQ follows");
    }
    return IdentityFiles.inKeyStore(keyStore(), Optional.of(password()));
  }

  @Override
  public String install(ServerIdentity identity)
      throws IOException, CommandException, GeneralSecurityException {
    boolean keepsKey =
        identity.certificate().getPublicKey().equals(identity().certificate().getPublicKey());
    Path certificate = folder.brokers().resolve(audience).resolve("tls.pem");
    PrivateFiles.write(certificate, PrivateCa.pem(identity.chain()));
    PrivateFiles.write(keyStore(), identity.keyStore(password()));
    return "copy %s into the broker's conf/, where HiveMQ takes it up within 10 seconds"
            .formatted(keyStore())
        + (keepsKey ? "" : reminderOfPin(certificate));
  }

  private String reminderOfPin(Path certificate) throws IOException {
    String pinned =
        "expect the OLD key, and cannot connect anew from then until you run `propolis admin --dir %s broker tls-key %s %s`"
            .formatted(folder.root(), audience, certificate);
    try {
      return new Administrator(folder).api().tee(audience).keys().tlsKey().isPresent()
          ? ". Clients are told to " + pinned
          : "";
    } catch (CommandException e) {
      // A stolen key must be replaceable while the server is down.
      return ". The server does not say whether you have registered this broker's key. If you have, clients "
          + pinned;
    }
  }

  private Path keyStore() {
    return folder.filesOfBroker(audience).resolve("conf/propolis.jks");
  }

  /** The password stays, since HiveMQ reads its own configuration only at its start. */
  private String password() throws IOException, CommandException {
    Path listener = keyStore().resolveSibling("propolis-listener.xml");
    return Xml.find(
            Xml.parse(listener.toString(), SmallFiles.bytes(listener, SmallFiles.MAX_SIZE)),
            "password")
        .orElseThrow(() -> new CommandException(listener + " has no <password>"));
  }
}

package dev.propolis.tools.internal.install.certificates;

import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** The authorization server's certificate, in its working directory. */
record ServerHolder(StackFolder folder, InstalledEndpoints endpoints) implements Holder {
  private static final String CHAIN = "tls.pem";
  private static final String KEY = "tls-key.pem";

  @Override
  public String host() {
    return URI.create(endpoints.serverUrl()).getHost().replaceFirst("^\\[(.*)]$", "$1");
  }

  @Override
  public CaKeys caKeys() {
    return CaKeys.ofServer(folder);
  }

  @Override
  public Path caFile() {
    return folder.caFile();
  }

  @Override
  public void tellServer(String pem) throws IOException, CommandException {
    new Administrator(folder).api().setServerCa(pem);
  }

  @Override
  public List<Path> trust(String pem) throws IOException {
    List<Path> copies = new ArrayList<>(List.of(endpoints.serverCaOfClients()));
    for (String audience : endpoints.audiences()) {
      Path copy = folder.filesOfBroker(audience).resolve("extensions/propolis/conf/ca.pem");
      if (Files.exists(copy)) {
        copies.add(copy);
      }
    }
    for (Path copy : copies) {
      PrivateFiles.write(copy, pem);
    }
    // Last, so that a run that was cut short can be repeated.
    PrivateFiles.write(caFile(), pem);
    return copies;
  }

  @Override
  public boolean hasIdentity() throws IOException, CommandException {
    Properties settings = new Properties();
    settings.load(new StringReader(SmallFiles.read(settingsFile(), SmallFiles.MAX_SIZE)));
    return settings.getProperty("server.ssl.certificate", "").strip().equals(CHAIN)
        && settings.getProperty("server.ssl.certificate-private-key", "").strip().equals(KEY);
  }

  @Override
  public ServerIdentity identity() throws IOException, CommandException {
    // Writing files that the server does not read would look like a renewal, and be none.
    if (!hasIdentity()) {
      throw new CommandException(
          "%s names other files than %s and %s; replace those files, which the server follows too"
              .formatted(settingsFile(), CHAIN, KEY));
    }
    List<X509Certificate> chain =
        PemTrust.certificates("certificate file", folder.server().resolve(CHAIN));
    return new ServerIdentity(
        IdentityFiles.pemKeyOf(chain.get(0), folder.server().resolve(KEY)), chain);
  }

  @Override
  public String install(ServerIdentity identity)
      throws IOException, CommandException, GeneralSecurityException {
    for (Map.Entry<Path, String> write : writesFor(identity)) {
      PrivateFiles.write(write.getKey(), write.getValue());
    }
    return "a server that runs in %s takes it up within seconds; copy %s and %s to any replica"
        .formatted(folder.server(), CHAIN, KEY);
  }

  /**
   * Two files cannot be replaced at once. So the key file has both keys while the chain changes,
   * and the server takes the one that is the certificate's: a crash after any write leaves a pair
   * that works.
   */
  List<Map.Entry<Path, String>> writesFor(ServerIdentity next)
      throws IOException, CommandException, GeneralSecurityException {
    Path keyFile = folder.server().resolve(KEY);
    String key = PrivateCa.pem(next.key());
    return List.of(
        Map.entry(keyFile, PrivateCa.pem(identity().key()) + key),
        Map.entry(folder.server().resolve(CHAIN), PrivateCa.pem(next.chain())),
        Map.entry(keyFile, key));
  }

  private Path settingsFile() {
    return folder.server().resolve("application.properties");
  }
}

package dev.propolis.tools.internal.install.certificates;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.Optional;

/**
 * The keys of one server's CAs. They lie outside the folders that are mounted or copied to a
 * server, and each file bears its server's name, so that no broker's certificate comes from
 * another's CA.
 */
public final class CaKeys {
  private final StackFolder folder;
  private final String owner;
  private final String title;

  private CaKeys(StackFolder folder, String owner, String title) {
    this.folder = folder;
    this.owner = owner;
    this.title = title;
  }

  public static CaKeys ofServer(StackFolder folder) {
    return new CaKeys(folder, "server", "Propolis authorization server");
  }

  public static CaKeys ofBroker(StackFolder folder, String audience) {
    return new CaKeys(folder, "broker-" + audience, "Propolis broker");
  }

  /** Returns the common name in the server's certificate. */
  public String title() {
    return title;
  }

  /** Its name is unique, since OpenSSL finds a CA by name and two may be trusted at once. */
  public PrivateCa newCa() throws GeneralSecurityException, IOException {
    return new PrivateCa(title + " CA " + HexFormat.of().formatHex(Entropy.bytes(4)));
  }

  public void keep(PrivateCa ca) throws IOException {
    PrivateFiles.write(fileOf(ca.certificate()), PrivateCa.pem(ca.privateKey()));
  }

  public void delete(X509Certificate ca) throws IOException {
    Files.deleteIfExists(fileOf(ca));
  }

  boolean has(X509Certificate ca) {
    return Files.exists(fileOf(ca));
  }

  PrivateCa open(X509Certificate ca)
      throws IOException, CommandException, GeneralSecurityException {
    PrivateKey key = IdentityFiles.pemKey(fileOf(ca), Optional.empty());
    if (!TlsKeyPairs.isKeyOf(key, ca)) {
      throw new CommandException(
          fileOf(ca) + " is not the key of '" + ChainCheck.subjectOf(ca) + "'");
    }
    return new PrivateCa(ca, key);
  }

  Path fileOf(X509Certificate ca) {
    String id = HexFormat.of().formatHex(Sha256.of(ca.getPublicKey().getEncoded()), 0, 8);
    return folder.caKeys().resolve(owner + "-" + id + ".pem");
  }
}

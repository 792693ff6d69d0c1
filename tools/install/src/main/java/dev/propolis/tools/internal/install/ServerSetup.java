package dev.propolis.tools.internal.install;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.certificates.CaKeys;
import dev.propolis.tools.internal.install.certificates.ChainCheck;
import dev.propolis.tools.internal.install.certificates.IdentityFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes an authorization server's settings, with fresh keys. An instance writes one folder. */
public final class ServerSetup {
  private static final int HTTPS_PORT = 443;

  /** TLS from the operator's own CA. */
  public record OwnCertificate(IdentityFiles files, Path ca) {}

  /** PostgreSQL in place of the embedded database. */
  public record Database(
      String url, String user, @Nullable Path passwordFile, @Nullable Path sslPasswordFile) {}

  private final Map<String, String> serverFiles = new LinkedHashMap<>();
  private final List<Map.Entry<String, Object>> settings = new ArrayList<>();

  /** Returns whether the URL is on loopback. */
  public boolean write(
      StackFolder folder,
      String url,
      @Nullable String bind,
      @Nullable Integer port,
      @Nullable OwnCertificate ownCertificate,
      @Nullable Database database)
      throws IOException, CommandException, GeneralSecurityException {

    requireEmpty(folder.root());
    HttpsUrl server = parseUrl(url);
    URI address = server.endpoint("");
    String host = Inputs.host("--url", address.getHost());

    if (bind != null || Inputs.isLoopback(host)) {
      set("server.address", Inputs.host("--bind", requireNonNullElse(bind, host)));
    }
    int urlPort = Inputs.port(address.getPort() < 0 ? HTTPS_PORT : address.getPort());
    set("server.port", Inputs.port(requireNonNullElse(port, urlPort)));
    set("propolis.issuer", server);
    set("propolis.console.enabled", true);
    CaKeys caKeys = CaKeys.ofServer(folder);
    PrivateCa newCa = null;
    List<X509Certificate> cas;
    if (ownCertificate == null) {
      newCa = caKeys.newCa();
      cas = List.of(newCa.certificate());
      setTls(newCa.issue(caKeys.title(), host).identity());
    } else {
      cas = PemTrust.certificates("CA file", ownCertificate.ca);
      ServerIdentity identity = ownCertificate.files.read();
      ChainCheck.check(identity, cas, host);
      setTls(identity);
    }
    setFile("propolis.admin-token-file", "admin-token", Base64Url.encode(Entropy.bytes(32)) + "\n");
    setFile(
        "propolis.master-key-file",
        "master-key",
        HexFormat.of().formatHex(Entropy.bytes(32)) + "\n");
    if (database == null) {
      set("propolis.data-dir", "data");
    } else {
      use(database);
    }
    serverFiles.put("application.properties", PrivateFiles.properties(settings));

    for (Map.Entry<String, String> file : serverFiles.entrySet()) {
      PrivateFiles.write(folder.server().resolve(file.getKey()), file.getValue());
    }
    if (newCa != null) {
      caKeys.keep(newCa);
    }
    PrivateFiles.write(folder.caFile(), PrivateCa.pem(cas));
    InstalledEndpoints.create(folder, server);
    return Inputs.isLoopback(host);
  }

  private static HttpsUrl parseUrl(String url) throws CommandException {
    try {
      HttpsUrl parsed = HttpsUrl.parse(url);
      if (parsed.endpoint("").getPath().isEmpty()) {
        return parsed;
      }
    } catch (FormatException e) {
      // Its message would offer a path too.
    }
    throw new CommandException("--url must look like https://HOST[:PORT]");
  }

  private static void requireEmpty(Path folder) throws IOException, CommandException {
    if (Files.isDirectory(folder)) {
      try (Stream<Path> entries = Files.list(folder)) {
        if (entries.findAny().isPresent()) {
          throw new CommandException(folder + " is not empty, and init never replaces keys");
        }
      }
    }
  }

  private void setTls(ServerIdentity identity) throws GeneralSecurityException {
    setFile("server.ssl.certificate", "tls.pem", PrivateCa.pem(identity.chain()));
    setFile("server.ssl.certificate-private-key", "tls-key.pem", PrivateCa.pem(identity.key()));
  }

  private void use(Database postgres) throws IOException, CommandException {
    if (!postgres.url.matches("jdbc:postgresql:[!-~]+")) {
      throw new CommandException("--database-url must look like jdbc:postgresql://HOST/NAME");
    } else if (postgres.url.matches("(?i).*[?&]password=.*")) {
      throw new CommandException("give the password in --database-password-file, not in the URL");
    } else if (postgres.url.matches("(?i).*[?&]sslpassword=.*")) {
      throw new CommandException(
          "give sslpassword in --database-ssl-password-file, not in the URL");
    } else if (postgres.passwordFile == null && !postgres.url.matches(".*[?&]sslkey=.*")) {
      throw new CommandException(
          "give --database-password-file, or a client certificate's sslkey in the URL");
    } else if (!postgres.user.matches("[!-~]+")) {
      throw new CommandException("--database-user must be printable ASCII");
    }
    set("propolis.database.url", postgres.url);
    set("propolis.database.user", postgres.user);
    copySecret("propolis.database.password-file", "database-password", postgres.passwordFile);
    copySecret(
        "propolis.database.ssl-password-file", "database-ssl-password", postgres.sslPasswordFile);
  }

  private void copySecret(String setting, String name, @Nullable Path file)
      throws IOException, CommandException {
    if (file != null) {
      setFile(setting, name, SmallFiles.read(file, SmallFiles.MAX_SIZE));
    }
  }

  /** The path is relative, so that the folder can move. */
  private void setFile(String setting, String name, String content) {
    set(setting, name);
    serverFiles.put(name, content);
  }

  private void set(String setting, Object value) {
    settings.add(Map.entry(setting, value));
  }
}

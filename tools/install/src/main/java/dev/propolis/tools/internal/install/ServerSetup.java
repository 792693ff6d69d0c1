package dev.propolis.tools.internal.install;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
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
  public record OwnCertificate(Path chain, Path key, Path ca) {}

  /** PostgreSQL in place of the embedded database. */
  public record Database(String url, String user, Path passwordFile) {}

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
    String ca = ownCertificate == null ? issueCertificate(host) : adopt(ownCertificate);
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
    PrivateFiles.write(folder.caFile(), ca);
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

  private String issueCertificate(String host) throws GeneralSecurityException, IOException {
    PrivateCa ca = new PrivateCa("Propolis authorization server CA");
    PrivateCa.Server tls = ca.issue("Propolis authorization server", host);
    setTls(PrivateCa.pem(tls.certificate()), PrivateCa.pem(tls.keys().getPrivate()));
    return PrivateCa.pem(ca.certificate());
  }

  private String adopt(OwnCertificate own)
      throws IOException, CommandException, GeneralSecurityException {
    String key = SmallFiles.read(own.key, SmallFiles.MAX_SIZE);
    if (!key.contains("PRIVATE KEY-----") || key.contains("ENCRYPTED")) {
      throw new CommandException(own.key + " holds no unencrypted PEM private key");
    }
    setTls(Inputs.certificates("certificate file", own.chain), key);
    return Inputs.certificates("CA file", own.ca);
  }

  private void setTls(String chain, String key) {
    setFile("server.ssl.certificate", "tls.pem", chain);
    setFile("server.ssl.certificate-private-key", "tls-key.pem", key);
  }

  private void use(Database postgres) throws IOException, CommandException {
    if (!postgres.url.matches("jdbc:postgresql:[!-~]+")) {
      throw new CommandException("--database-url must look like jdbc:postgresql://HOST/NAME");
    } else if (postgres.url.matches("(?i).*[?&]password=.*")) {
      throw new CommandException("give the password in --database-password-file, not in the URL");
    } else if (!postgres.user.matches("[!-~]+")) {
      throw new CommandException("--database-user must be printable ASCII");
    }
    set("propolis.database.url", postgres.url);
    set("propolis.database.user", postgres.user);
    setFile(
        "propolis.database.password-file",
        "database-password",
        SmallFiles.read(postgres.passwordFile, SmallFiles.MAX_SIZE));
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

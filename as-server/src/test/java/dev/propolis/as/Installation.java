package dev.propolis.as;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The files that an operator prepares: a fresh certificate, an admin token and the settings. */
final class Installation {
  static final String ISSUER = "https://as.example";
  static final String LOOPBACK = "127.0.0.1";

  final String adminToken = Base64Url.encode(Entropy.bytes(32));

  /** Null while the database is the embedded one. */
  Postgres postgres;

  private final Path folder;
  private final Properties settings = new Properties();
  private X509Certificate certificate;

  Installation(Path folder) throws Exception {
    this.folder = Files.createDirectories(folder);
    useCertificate(SelfSigned.ec());
    set("server.address", LOOPBACK);
    set("server.port", "0");

    set("propolis.issuer", ISSUER);
    useEmbeddedDatabase();
    if (Postgres.isChosen()) {
      use(Postgres.create());
    }
    setFile("propolis.master-key-file", newMasterKey());
    setFile("propolis.admin-token-file", adminToken + "\n");
  }

  void useCertificate(SelfSigned own) throws Exception {
    certificate = own.certificate();
    setFile("server.ssl.certificate", own.certificatePem());
    setFile("server.ssl.certificate-private-key", own.privateKeyPem());
  }

  static String newMasterKey() {
    return HexFormat.of().formatHex(Entropy.bytes(32)) + "\n";
  }

  void use(Postgres database) throws IOException {
    postgres = database;
    unset("propolis.data-dir");
    set("propolis.database.url", database.url());
    set("propolis.database.user", Postgres.USER);
    setFile("propolis.database.password-file", Postgres.PASSWORD + "\n");
  }

  void useEmbeddedDatabase() {
    postgres = null;
    settings.keySet().removeIf(name -> name.toString().startsWith("propolis.database."));
    set("propolis.data-dir", folder.resolve("data").toString());
  }

  /** Returns the name of the setting that chooses the database. */
  String databaseSetting() {
    return postgres == null ? "propolis.data-dir" : "propolis.database.url";
  }

  String get(String name) {
    return settings.getProperty(name);
  }

  void set(String name, String value) {
    settings.setProperty(name, value);
  }

  void unset(String name) {
    settings.remove(name);
  }

  Map<String, String> settings() {
    return settings.stringPropertyNames().stream()
        .collect(Collectors.toMap(name -> name, this::get));
  }

  void replaceSettings(Map<String, String> others) {
    settings.clear();
    settings.putAll(others);
  }

  /** Points the setting at a file with this content. */
  void setFile(String name, String content) throws IOException {
    set(name, Files.writeString(folder.resolve(name), content).toString());
  }

  Path dataFolder() {
    return Path.of(get("propolis.data-dir"));
  }

  /** Writes the settings, and returns the argument that names them. */
  String argument() throws IOException {
    Path file = folder.resolve("as.properties");
    try (OutputStream output = Files.newOutputStream(file)) {
      settings.store(output, null);
    }
    return "--spring.config.additional-location=file:" + file;
  }

  /** Returns a context that trusts this installation's certificate alone. */
  SSLContext trust(KeyManager... identity) throws GeneralSecurityException, IOException {
    KeyStore anchors = KeyStore.getInstance("PKCS12");
    anchors.load(null, null);
    anchors.setCertificateEntry("as", certificate);
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(anchors);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(identity, factory.getTrustManagers(), null);
    return context;
  }
}

package dev.propolis.as;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The files that an operator prepares: a fresh certificate, an admin token and the settings. */
final class Installation {
  static final String ISSUER = "https://as.example";
  static final String LOOPBACK = "127.0.0.1";

  final String adminToken = Base64Url.encode(Entropy.bytes(32));
  private final Path folder;
  private final Properties settings = new Properties();
  private final X509Certificate certificate;

  Installation(Path folder) throws Exception {
    this.folder = Files.createDirectories(folder);
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    KeyPair pair = generator.generateKeyPair();
    certificate = selfSigned(pair);
    set("server.address", LOOPBACK);
    set("server.port", "0");
    setFile("server.ssl.certificate", pem("CERTIFICATE", certificate.getEncoded()));
    setFile(
        "server.ssl.certificate-private-key", pem("PRIVATE KEY", pair.getPrivate().getEncoded()));
    set("propolis.issuer", ISSUER);
    set("propolis.data-dir", folder.resolve("data").toString());
    setFile("propolis.admin-token-file", adminToken + "\n");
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
  SSLContext trust() throws GeneralSecurityException, IOException {
    KeyStore anchors = KeyStore.getInstance("PKCS12");
    anchors.load(null, null);
    anchors.setCertificateEntry("as", certificate);
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(anchors);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, factory.getTrustManagers(), null);
    return context;
  }

  private static X509Certificate selfSigned(KeyPair pair) throws Exception {
    X500Name name = new X500Name("CN=test");
    Instant now = Instant.now();
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    name,
                    BigInteger.ONE,
                    Date.from(now.minusSeconds(60)),
                    Date.from(now.plus(Duration.ofDays(30))),
                    name,
                    pair.getPublic())
                .addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(GeneralName.iPAddress, LOOPBACK)))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
  }

  private static String pem(String type, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(type, Base64.getMimeEncoder().encodeToString(der), type);
  }
}

package dev.propolis.client.internal;

import dev.propolis.protocol.internal.wire.AlternativeNames;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority for one test. */
public final class TestCa {
  public static final String PASSWORD = "changed";
  public static final String LOOPBACK = "127.0.0.1";

  private static final AtomicLong SERIALS = new AtomicLong();

  private final X500Name name = new X500Name("CN=Test CA " + SERIALS.incrementAndGet());
  private final KeyPair keys = newKeys();
  private final X509Certificate certificate;

  /** A key and its certificate. */
  public record Identity(KeyPair keys, X509Certificate certificate) {
    public KeyStore keyStore() throws Exception {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry(
          "key", keys.getPrivate(), PASSWORD.toCharArray(), new Certificate[] {certificate});
      return store;
    }
  }

  public TestCa() throws Exception {
    certificate =
        sign(
            start(name, keys, Instant.EPOCH, Duration.ofDays(100_000))
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0)));
  }

  public X509Certificate certificate() {
    return certificate;
  }

  public Identity issue(String... hosts) throws Exception {
    return issue(Instant.now().minusSeconds(3600), hosts);
  }

  /** Issues a certificate that is valid for a year. */
  public Identity issue(Instant from, String... hosts) throws Exception {
    KeyPair subject = newKeys();

    return new Identity(
        subject,
        sign(
            start(new X500Name("CN=subject"), subject, from, Duration.ofDays(365))
                .addExtension(
                    Extension.subjectAlternativeName, false, AlternativeNames.of(hosts))));
  }

  public KeyStore trustStore(String type) throws Exception {
    KeyStore store = KeyStore.getInstance(type);
    store.load(null, null);
    store.setCertificateEntry("ca", certificate);
    return store;
  }

  public TrustManager[] trust() throws Exception {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(trustStore("PKCS12"));
    return factory.getTrustManagers();
  }

  public String pem() throws Exception {
    return "-----BEGIN CERTIFICATE-----\n"
        + Base64.getMimeEncoder().encodeToString(certificate.getEncoded())
        + "\n-----END CERTIFICATE-----\n";
  }

  private X509v3CertificateBuilder start(
      X500Name subject, KeyPair subjectKeys, Instant from, Duration validity) {
    return new JcaX509v3CertificateBuilder(
        name,
        BigInteger.valueOf(SERIALS.incrementAndGet()),
        Date.from(from),
        Date.from(from.plus(validity)),
        subject,
        subjectKeys.getPublic());
  }

  private X509Certificate sign(X509v3CertificateBuilder builder) throws Exception {
    return new JcaX509CertificateConverter()
        .getCertificate(
            builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }
}

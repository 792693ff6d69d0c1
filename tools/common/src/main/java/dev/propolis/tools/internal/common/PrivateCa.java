package dev.propolis.tools.internal.common;

import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.AlternativeNames;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A CA of the site's own, which issues servers' certificates. */
public final class PrivateCa {
  /** Of a server's certificate, unless the operator chooses. */
  public static final Duration USUAL_VALIDITY = Duration.ofDays(3650);

  /** Devices hold this certificate, so it outlasts several of the servers'. */
  private static final Duration OWN_VALIDITY = USUAL_VALIDITY.multipliedBy(3);

  /** For a peer whose clock is behind. */
  private static final Duration BACKDATING = Duration.ofDays(1);

  private final X500Name name;
  private final KeyPair keys;
  private final X509Certificate certificate;
  private final JcaX509ExtensionUtils keyIds = new JcaX509ExtensionUtils();

  /** A server's key and certificate. */
  public record Server(KeyPair keys, X509Certificate certificate) {
    public ServerIdentity identity() {
      return new ServerIdentity(keys.getPrivate(), List.of(certificate));
    }
  }

  /** Makes a CA with a fresh key. */
  public PrivateCa(String commonName) throws GeneralSecurityException, IOException {
    name = new X500Name("CN=" + commonName);
    keys = newKeyPair();
    certificate =
        sign(
            start(name, keys, Instant.now().plus(OWN_VALIDITY))
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
  }

  /** Takes up a CA whose key was kept. */
  public PrivateCa(X509Certificate certificate, PrivateKey key) throws GeneralSecurityException {
    name = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
    keys = new KeyPair(certificate.getPublicKey(), key);
    this.certificate = certificate;
  }

  public PrivateKey privateKey() {
    return keys.getPrivate();
  }

  public X509Certificate certificate() {
    return certificate;
  }

  /** Issues a certificate with a fresh key, for these host names and IP addresses. */
  public Server issue(String commonName, String... hosts)
      throws GeneralSecurityException, IOException {
    return issue(newKeyPair(), USUAL_VALIDITY, commonName, hosts);
  }

  /** The certificate ends with the CA's own at the latest. */
  public Server issue(KeyPair serverKeys, Duration validity, String commonName, String... hosts)
      throws GeneralSecurityException, IOException {

    Instant end =
        Collections.min(
            List.of(Instant.now().plus(validity), certificate.getNotAfter().toInstant()));
    return new Server(
        serverKeys,
        sign(
            start(new X500Name("CN=" + commonName), serverKeys, end)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(
                    Extension.extendedKeyUsage,
                    false,
                    new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                .addExtension(
                    Extension.subjectAlternativeName, false, AlternativeNames.of(hosts))));
  }

  public static String pem(List<X509Certificate> certificates) throws GeneralSecurityException {
    StringBuilder pem = new StringBuilder();
    for (X509Certificate each : certificates) {
      pem.append(pem(each));
    }
    return pem.toString();
  }

  public static String pem(X509Certificate certificate) throws GeneralSecurityException {
    return pem("CERTIFICATE", certificate.getEncoded());
  }

  public static String pem(PrivateKey key) {
    return pem("PRIVATE KEY", key.getEncoded());
  }

  /** Returns a Java key store with one entry. */
  public static byte[] jks(String alias, KeyStore.Entry entry, String password)
      throws GeneralSecurityException, IOException {
    char[] secret = password.toCharArray();
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setEntry(
        alias,
        entry,
        entry instanceof KeyStore.PrivateKeyEntry ? new KeyStore.PasswordProtection(secret) : null);
    ByteArrayOutputStream encoded = new ByteArrayOutputStream();
    store.store(encoded, secret);
    return encoded.toByteArray();
  }

  private static String pem(String type, byte[] der) {
    return "-----BEGIN "
        + type
        + "-----\n"
        + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der)
        + "\n-----END "
        + type
        + "-----\n";
  }

  private X509v3CertificateBuilder start(X500Name subject, KeyPair subjectKeys, Instant end)
      throws IOException {
    return new JcaX509v3CertificateBuilder(
            name,
            new BigInteger(1, Entropy.bytes(16)),
            Date.from(Instant.now().minus(BACKDATING)),
            Date.from(end),
            subject,
            subjectKeys.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            keyIds.createSubjectKeyIdentifier(subjectKeys.getPublic()))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            keyIds.createAuthorityKeyIdentifier(keys.getPublic()));
  }

  private X509Certificate sign(X509v3CertificateBuilder unsigned) throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(
              unsigned.build(
                  new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  public static KeyPair newKeyPair() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }
}

package dev.propolis.tools.internal.common;

import dev.propolis.protocol.internal.crypto.Entropy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A CA with a fresh key. The key of one for servers is never stored, so it can issue no more. */
public final class PrivateCa {
  private static final Duration VALIDITY = Duration.ofDays(3650);

  private final X500Name name;
  private final KeyPair keys = newKeyPair();
  private final JcaX509ExtensionUtils keyIds = new JcaX509ExtensionUtils();

  /** A server's key and certificate. */
  public record Server(KeyPair keys, X509Certificate certificate) {
    /** Returns the key store of a broker's listener. */
    public byte[] keyStore(String password) throws GeneralSecurityException, IOException {
      return jks(
          "broker",
          new KeyStore.PrivateKeyEntry(keys.getPrivate(), new Certificate[] {certificate}),
          password);
    }
  }

  public PrivateCa(String commonName) throws GeneralSecurityException {
    name = new X500Name("CN=" + commonName);
  }

  public PrivateKey privateKey() {
    return keys.getPrivate();
  }

  public X509Certificate certificate() throws GeneralSecurityException, IOException {
    return sign(
        start(name, keys)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
  }

  /** Issues a certificate for these host names and IP addresses. */
  public Server issue(String commonName, String... hosts)
      throws GeneralSecurityException, IOException {
    KeyPair serverKeys = newKeyPair();
    GeneralName[] names =
        Stream.of(hosts)
            .map(
                host ->
                    new GeneralName(
                        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName,
                        host))
            .toArray(GeneralName[]::new);
    return new Server(
        serverKeys,
        sign(
            start(new X500Name("CN=" + commonName), serverKeys)
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                .addExtension(
                    Extension.extendedKeyUsage,
                    false,
                    new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))));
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

  private X509v3CertificateBuilder start(X500Name subject, KeyPair subjectKeys) throws IOException {
    Instant from = Instant.now().minus(Duration.ofDays(1));
    return new JcaX509v3CertificateBuilder(
            name,
            new BigInteger(1, Entropy.bytes(16)),
            Date.from(from),
            Date.from(from.plus(VALIDITY)),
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

  private X509Certificate sign(X509v3CertificateBuilder certificate)
      throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(
              certificate.build(
                  new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static KeyPair newKeyPair() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }
}

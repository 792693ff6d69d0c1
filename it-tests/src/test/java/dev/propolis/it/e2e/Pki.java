package dev.propolis.it.e2e;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.e2e.Certificates;
import dev.propolis.protocol.internal.e2e.Signer;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority, whose certificates and keys are PEM files in a folder. */
public final class Pki {
  private static final X500Name NAME = new X500Name("CN=Peers");

  public final Path caFile;

  private final Path dir;
  private final KeyPair keys = newKeys("EC");

  /** A certificate that is also good for a server on loopback. */
  public record Member(Path certificate, Path key, Signer signer) {}

  public Pki(Path dir) throws Exception {
    this.dir = Files.createDirectories(dir);
    caFile = write("ca.pem", "CERTIFICATE", certify(NAME, keys, Instant.now()).getEncoded());
  }

  public Member issue(String name) throws Exception {
    return issue(name, "EC", Instant.now());
  }

  /** Issues a certificate that is valid for a day before {@code around}, and a day after. */
  Member issue(String name, String algorithm, Instant around) throws Exception {
    KeyPair pair = newKeys(algorithm);
    X509Certificate certificate = certify(new X500Name("CN=" + name), pair, around);
    return new Member(
        write(name + ".pem", "CERTIFICATE", certificate.getEncoded()),
        write(name + ".key", "PRIVATE KEY", pair.getPrivate().getEncoded()),
        Certificates.signer(List.of(certificate), pair.getPrivate()));
  }

  /**
   * Returns a builder for a new member that lets every other in, and for which {@code filter} is
   * e2e.
   */
  PropolisClientBuilder client(String name, String filter) throws Exception {
    Member member = issue(name);
    return PropolisClient.builder()
        .certificate(member.certificate(), member.key())
        .trustPeers(caFile, (peer, role, topic) -> true)
        .protect(filter);
  }

  /** Writes a properties file for a new member. */
  Path properties(String name, int port, Path brokerCa, String... more) throws Exception {
    issue(name);
    return Files.writeString(
        dir.resolve(name + ".properties"),
        """
        broker.host=127.0.0.1
        broker.port=%d
        ca.file=%s
        e2e.certificate=%s.pem
        e2e.key=%3$s.key
        e2e.ca.file=ca.pem
        """
                .formatted(port, brokerCa, name)
            + String.join("\n", more));
  }

  private X509Certificate certify(X500Name subject, KeyPair pair, Instant around) throws Exception {
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    NAME,
                    new BigInteger(1, Entropy.bytes(12)),
                    Date.from(around.minus(Duration.ofDays(1))),
                    Date.from(around.plus(Duration.ofDays(1))),
                    subject,
                    pair.getPublic())
                .addExtension(
                    Extension.basicConstraints, true, new BasicConstraints(subject.equals(NAME)))
                .addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
  }

  private Path write(String file, String label, byte[] der) throws IOException {
    return Files.writeString(
        dir.resolve(file),
        "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der)));
  }

  private static KeyPair newKeys(String algorithm) throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
    if (!algorithm.equals("Ed25519")) {
      generator.initialize(algorithm.equals("EC") ? 256 : 2048);
    }
    return generator.generateKeyPair();
  }
}

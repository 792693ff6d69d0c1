package dev.propolis.tools.internal.install.certificates;

import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.ServerIdentity;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** An operator's own PKI: a root, and an intermediate CA that issues. */
record TestPki(X509Certificate root, PrivateCa issuing) {
  static TestPki create() throws Exception {
    KeyPair rootKeys = PrivateCa.newKeyPair();
    KeyPair issuingKeys = PrivateCa.newKeyPair();
    return new TestPki(
        ca("Root", rootKeys, rootKeys),
        new PrivateCa(ca("Issuing", issuingKeys, rootKeys), issuingKeys.getPrivate()));
  }

  ServerIdentity issue(String host) throws Exception {
    return withChain(issuing.issue("server", host));
  }

  ServerIdentity withChain(PrivateCa.Server server) {
    return new ServerIdentity(
        server.keys().getPrivate(), List.of(server.certificate(), issuing.certificate()));
  }

  private static X509Certificate ca(String name, KeyPair own, KeyPair root) throws Exception {
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    new X500Name("CN=Root"),
                    BigInteger.valueOf(name.length()),
                    Date.from(Instant.now().minusSeconds(60)),
                    Date.from(Instant.now().plus(Duration.ofDays(400))),
                    new X500Name("CN=" + name),
                    own.getPublic())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(root.getPrivate())));
  }
}

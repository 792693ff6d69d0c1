package dev.propolis.client.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.internal.TestCa;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;

class QuickCertificateTest {
  private final TestCa ca = new TestCa();

  QuickCertificateTest() throws Exception {}

  @Test
  void isTrustedUnderItsOwnCaAlone() throws Exception {
    X509Certificate certificate = ca.issue("host").certificate();
    validate(certificate);
    TestCa other = new TestCa();
    assertThatThrownBy(
            () -> new QuickCertificate(certificate).verify(other.certificate().getPublicKey()))
        .isInstanceOf(SignatureException.class);
    assertThatThrownBy(() -> validate(other.issue("host").certificate()))
        .isInstanceOf(CertificateException.class);
  }

  @Test
  void alteredCertificateIsRefused() throws Exception {
    byte[] altered =
        new String(ca.issue("host").certificate().getEncoded(), StandardCharsets.ISO_8859_1)
            .replace("subject", "sUbject")
            .getBytes(StandardCharsets.ISO_8859_1);
    X509Certificate certificate =
        (X509Certificate)
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(altered));
    assertThatThrownBy(() -> validate(certificate))
        .hasRootCauseInstanceOf(SignatureException.class);
  }

  @Test
  void expiredCertificateIsRefused() {
    assertThatThrownBy(() -> validate(ca.issue(Instant.EPOCH, "host").certificate()))
        .isInstanceOf(CertificateException.class);
  }

  private void validate(X509Certificate certificate) throws Exception {
    ((X509TrustManager) ca.trust()[0])
        .checkClientTrusted(new X509Certificate[] {new QuickCertificate(certificate)}, "UNKNOWN");
  }
}

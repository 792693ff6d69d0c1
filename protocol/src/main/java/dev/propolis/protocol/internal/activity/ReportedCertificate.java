package dev.propolis.protocol.internal.activity;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Map;

/** A certificate that a broker's TLS listener shows. */
public record ReportedCertificate(String subject, Instant expiresAt) {
  public ReportedCertificate {
    subject = ReportedText.of(subject);
  }

  public static ReportedCertificate of(X509Certificate certificate) {
    return new ReportedCertificate(
        certificate.getSubjectX500Principal().getName(), certificate.getNotAfter().toInstant());
  }

  Map<String, Object> toJson() {
    return Map.of("subject", subject, "expires_at", expiresAt.toEpochMilli());
  }

  static ReportedCertificate read(JsonMembers json) throws FormatException {
    return new ReportedCertificate(json.text("subject"), ReportedText.time(json, "expires_at"));
  }
}

package dev.propolis.tools.internal.install;

import dev.propolis.adminapi.internal.ActivityApi;
import dev.propolis.adminapi.internal.ActivityApi.CertificateUse;
import dev.propolis.adminapi.internal.ActivityApi.Expiry;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import dev.propolis.extension.internal.config.ListenerCertificates;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import dev.propolis.tools.internal.admin.Activity;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Finds the certificates that end soon. */
record CertificateChecks(Findings findings, Instant now) {
  /** From then on the exit status says so too, for a job that runs the doctor each day. */
  private static final Duration FAULT_PERIOD = Duration.ofDays(7);

  /** Judges the certificates of a broker's listeners. */
  void ofListeners(Path home, Path config, Map<String, String> environment) {
    String subject = "listeners' certificates";
    try {
      ofChain(subject, ListenerCertificates.read(home, config, environment));
    } catch (IOException e) {
      findings.skip(subject, CommandException.describe(e));
    }
  }

  /** Judges certificates that are all in use, by the first to end. */
  void ofChain(String subject, List<X509Certificate> chain) {
    chain.stream()
        .map(ReportedCertificate::of)
        .min(Comparator.comparing(ReportedCertificate::expiresAt))
        .ifPresent(
            first -> judge(subject, first.subject(), first.expiresAt(), /* isInUse= */ true));
  }

  /** Judges all that the server knows of: each that ends soon, or else the first to end. */
  void knownTo(AdminApi api) {
    try {
      ofExpiries(
          api.activity().expiries(Activity.Selection.ALL, ExpiryKind.CERTIFICATE).expiries());
    } catch (CommandException e) {
      findings.fault("certificates", CommandException.describe(e));
    }
  }

  /** Takes them with the soonest first. */
  void ofExpiries(List<Expiry> all) {
    List<Expiry> soon =
        all.stream()
            .filter(each -> isWithin(ActivityApi.WARNING_PERIOD, each.expiresAt()))
            .toList();
    for (Expiry each : soon.isEmpty() ? all.stream().limit(1).toList() : soon) {
      // After a change of CA, clients' files can still hold the old one beside the new.
      boolean isCa =
          each.use()
              .filter(use -> use == CertificateUse.SERVER_CA || use == CertificateUse.BROKER_CA)
              .isPresent();
      judge("certificates", each.toString(), each.expiresAt(), !isCa);
    }
  }

  private void judge(String subject, String name, Instant end, boolean isInUse) {
    String text = name + (now.isBefore(end) ? " ends at " : " ended at ") + end;
    if (isInUse && isWithin(FAULT_PERIOD, end)) {
      findings.fault(subject, text + "; renew it now");
    } else if (isWithin(ActivityApi.WARNING_PERIOD, end)) {
      findings.warn(
          subject, text + (isInUse ? "; renew it" : "; replace it if it is still in use"));
    } else {
      findings.check(subject, () -> "none ends before " + end);
    }
  }

  private boolean isWithin(Duration period, Instant end) {
    return end.isBefore(now.plus(period));
  }
}

package dev.propolis.tools.internal.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.ActivityApi.CertificateUse;
import dev.propolis.adminapi.internal.ActivityApi.Expiry;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CertificateChecksTest {
  private final Findings findings = new Findings();
  private final CertificateChecks checks = new CertificateChecks(findings, Instant.EPOCH);

  private static Expiry ending(int days, CertificateUse use) {
    return new Expiry(
        Instant.EPOCH.plus(Duration.ofDays(days)),
        ExpiryKind.CERTIFICATE,
        Optional.of(use),
        Optional.of("edge"),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.of("CN=x"));
  }

  @Test
  void distantEndsMakeOneLine() {
    checks.ofExpiries(
        List.of(ending(31, CertificateUse.SERVER), ending(90, CertificateUse.BROKER)));

    assertThat(findings.lines())
        .containsExactly("ok     certificates: none ends before 1970-02-01T00:00:00Z");
  }

  @Test
  void eachThatEndsSoonIsNamedAndOnlyOneInUseIsAFault() {
    checks.ofExpiries(
        List.of(
            ending(1, CertificateUse.BROKER_CA),
            ending(8, CertificateUse.SERVER),
            ending(90, CertificateUse.BROKER)));
    assertThat(findings.lines()).hasSize(2).allMatch(line -> line.startsWith("warn"));
    assertThat(findings.hasFault()).isFalse();

    checks.ofExpiries(List.of(ending(1, CertificateUse.BROKER)));
    assertThat(findings.lines().get(2))
        .startsWith("FAULT")
        .contains("the broker edge, by its own word");
  }
}

package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.ActivityApi.CertificateUse;
import dev.propolis.adminapi.internal.ActivityApi.Expiry;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.internal.store.Columns;
import dev.propolis.protocol.internal.activity.ReportedCertificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ExpiriesTest extends PolicyFixture {
  private static Instant moment;

  @BeforeAll
  static void giveEverythingAnEnd() throws Exception {
    moment = in(7200);
    String role = policy.role("shift");
    String group = policy.group("night");
    policy.join(group, role);
    for (String name : List.of("a", "b", "gone", "lasting")) {
      policy.rule(
          PolicyApi.at(policy.client(name)),
          "allow pub t/" + name,
          name.equals("lasting") ? null : moment);
    }
    policy.join(group, "/clients/b");
    policy.rule(role, "deny sub x/#", in(9000));
    policy.rule("/clients/a", "allow pub over", in(60));
    api.admin("POST", "/clients/gone/revoke").expect(200);
    server
        .database()
        .sql("UPDATE client SET secret_expires_at = ? WHERE name <> 'lasting'")
        .param(Columns.timestamp(moment))
        .update();

    String ca = SelfSigned.ec().certificatePem();
    api.admin(
            "PUT",
            "/brokers/edge/address",
            Map.of("host", "edge.example", "port", 8883, "broker_ca", ca, "server_ca", ca))
        .expect(200);
    new ReportingBroker(broker.login())
        .show(
            api,
            new ReportedCertificate("CN=new edge", moment),
            new ReportedCertificate("CN=edge", moment),
            new ReportedCertificate("CN=old", in(-60)));
    pass(3600);
  }

  private static ExpiryPage page(String query) {
    return AdminJson.MAPPER.readValue(
        api.admin("GET", "/expiries?" + query).expect(200).body(), ExpiryPage.class);
  }

  private static List<String> listed(String query) {
    return page(query).expiries().stream()
        .map(each -> each.toString().replaceFirst("^rule \\d+", "rule"))
        .toList();
  }

  @Test
  void theSoonestComesFirstWithoutWhatNoLongerMatters() {
    assertThat(listed(""))
        .hasSize(11)
        .startsWith(
            "a certificate of the broker edge, by its own word (CN=old)",
            "a certificate of the broker edge, by its own word (CN=edge)",
            "a certificate of the broker edge, by its own word (CN=new edge)",
            "the secret of a",
            "the secret of b",
            "rule of a (allow pub t/a)",
            "rule of b (allow pub t/b)",
            "rule of the role shift (deny sub x/#)");
    assertThat(page("kind=certificate").expiries())
        .extracting(each -> each.use().orElseThrow())
        .hasSize(6)
        .contains(CertificateUse.SERVER, CertificateUse.SERVER_CA, CertificateUse.BROKER_CA);
  }

  @Test
  void aClientHasItsSecretAndTheRulesThatReachIt() {
    assertThat(listed("client=b"))
        .containsExactly(
            "the secret of b",
            "rule of b (allow pub t/b)",
            "rule of the role shift (deny sub x/#)");
    assertThat(listed("client=lasting")).isEmpty();
    assertThat(page("broker=edge").expiries())
        .hasSize(5)
        .allMatch(each -> each.broker().isPresent());
  }

  @Test
  void aPageCanEndAnywhere() {
    List<Expiry> paged = new ArrayList<>();
    for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
      ExpiryPage page = page("limit=1&after=" + after.get());
      paged.addAll(page.expiries());
      after = page.nextAfter();
    }

    assertThat(paged).isEqualTo(page("").expiries());
  }
}

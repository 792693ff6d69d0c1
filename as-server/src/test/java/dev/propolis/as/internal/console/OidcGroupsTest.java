package dev.propolis.as.internal.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.openid.connect.sdk.claims.ClaimsSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class OidcGroupsTest {
  @Test
  void addressStandsForAGroupOnlyOnceItIsVerified() {
    ClaimsSet claims = new ClaimsSet();
    claims.setClaim("email", "admin@example.org");
    assertThat(OidcGroups.areIn(claims, "email")).as("UserInfo may say more").isFalse();
    assertThat(OidcGroups.in(claims, "email").names()).isEmpty();

    claims.setClaim("email_verified", false);
    assertThat(OidcGroups.in(claims, "email").names()).isEmpty();
    assertThat(OidcGroups.in(claims, "email").whyNone().orElseThrow()).contains("verified");

    claims.setClaim("email_verified", true);
    assertThat(OidcGroups.in(claims, "email").names()).containsExactly("admin@example.org");
  }

  @Test
  void pathIsMappedAsItIsWritten() {
    GroupMapping mapping = new GroupMapping(List.of("/it/admins"), List.of());
    assertThat(mapping.mapped(List.of("/it/admins", "/admins", "admins")))
        .containsExactly("/it/admins");
  }
}

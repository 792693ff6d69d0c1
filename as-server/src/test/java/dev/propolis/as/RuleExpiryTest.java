package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RuleExpiryTest extends PolicyFixture {
  @Test
  void tokenAndGrantEndWithTheFirstAllowRuleThatTheyCarry() throws Exception {
    Login client = api.addClient("locum");
    Instant expiry = in(600);
    policy.rule(at(client), "allow sub a", expiry.plusMillis(999));
    policy.rule(at(client), "allow sub b", in(900));

    assertThat(policy.grant(client).expiresAt()).isEqualTo(expiry);
    assertThat(api.verifyToken(api.token(client), broker, server.clock).expiresAt())
        .isEqualTo(expiry);
    assertThat(policy.grant(client, "subscribe_b").expiresAt()).isEqualTo(in(900));
    assertThat(policy.grant(client, "publish_ward/locum").expiresAt()).isEqualTo(in(3600));
  }

  @Test
  void aRuleAboutToExpireIsLeftOutSoThatOtherRightsGoOn() throws Exception {
    Login client = api.addClient("ending");
    policy.rule(at(client), "allow sub a", in(100));
    pass(69);
    assertThat(policy.rulesOf(client)).contains("allow sub a");

    pass(1);
    assertThat(policy.rulesOf(client)).containsExactly("allow pub ward/ending");
    assertThat(policy.grant(client).expiresAt()).isEqualTo(in(3600));
    assertThat(policy.explain(client, "sub", "a").text("reason")).isEqualTo("expiring_rule");
    api.token(client, Map.of("scope", "subscribe_a")).expectError(400, "invalid_scope");
    policy.tryRule(at(client), "allow sub b", in(30)).expectError(400, "invalid_request");
  }

  @Test
  void aRightThatALongerRuleAlsoGivesShortensNothing() throws Exception {
    Login client = api.addClient("covered", List.of(), List.of("a/#"));
    policy.rule(at(client), "allow sub a/b", in(100));

    assertThat(policy.grant(client).expiresAt()).isEqualTo(in(3600));
  }

  @Test
  void aDenyIsCarriedToItsLastMomentAndShortensNothing() throws Exception {
    Login client = api.addClient("barred", List.of(), List.of("a/#"));
    policy.rule(at(client), "deny sub a/b", server.clock.peek().plusSeconds(2));
    pass(1);
    assertThat(policy.rulesOf(client)).contains("deny sub a/b");
    assertThat(policy.grant(client).expiresAt()).isEqualTo(in(3600));

    pass(1);
    assertThat(policy.rulesOf(client)).containsExactly("allow sub a/#");
  }

  @Test
  void aShortLifetimeLowersTheFloorToItsHalf(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    installation.set("propolis.token-lifetime", "10s");
    try (TestServer brisk = new TestServer(installation, server.clock)) {
      PolicyApi briskPolicy = new PolicyApi(brisk.api);
      brisk.api.addBroker("edge");
      Login client = briskPolicy.client("brisk");
      briskPolicy.rule(at(client), "allow sub a", in(6));
      assertThat(briskPolicy.grant(client).expiresAt()).isEqualTo(in(6));

      pass(1);
      assertThat(briskPolicy.rulesOf(client)).isEmpty();
    }
  }
}

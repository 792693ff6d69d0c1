package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RetirementTest extends PolicyFixture {
  private static Answer retire(Login client) {
    return api.admin("POST", at(client) + "/retire");
  }

  private static ClientAuthorization authorization(Login client) throws Exception {
    return new Follower(api, broker).catchUp().clients.get(client.name());
  }

  @Test
  void aRetiredClientHasNoWayBackIn() {
    Login client = api.addClient("worn");
    String token = api.accessToken(client, "edge", "jwt");

    assertThat(retire(client).expect(200).text("credentials_expire_at"))
        .isEqualTo(in(3600).toString());

    api.token(client).expectError(401, "invalid_client");
    assertThat(api.isActive(broker, token)).isFalse();
    assertThat(api.admin("POST", at(client) + "/secret").expectError(409, "conflict"))
        .contains("retired");
    assertThat(api.admin("POST", "/clients", Map.of("name", "worn")).expectError(409, "conflict"))
        .contains("retired");
    assertThat(policy.explain(client, "pub", "ward/worn").text("reason")).isEqualTo("retired");
    api.admin("GET", "/clients?after=wor&limit=1")
        .expectJson(
            "{'clients': [{'name': 'worn', 'revoked': true, 'retired': true, 'publish': ['ward/worn'], 'subscribe': []}]}");
    api.admin("POST", "/clients/nobody/retire").expect(404);
  }

  @Test
  void theFeedKeepsItsRulesAsTheyStood() throws Exception {
    Login client = api.known(policy.client("frozen"));
    String role = policy.role("frozen");
    policy.join(role, at(client));
    String rule = policy.rule(role, "allow pub a/#");
    policy.rule(role, "deny pub a/earlier", in(100));
    policy.rule(role, "deny pub a/then", in(600));
    pass(200);
    retire(client).expect(200);

    policy.remove(rule);
    policy.rule(role, "allow pub b");
    pass(600);
    retire(client).expect(200);

    Follower follower = new Follower(api, broker).catchUp();
    assertThat(follower.rulesOf("frozen")).containsExactly("allow pub a/#", "deny pub a/then");
    assertThat(follower.clients.get("frozen"))
        .matches(ClientAuthorization::revoked)
        .matches(ClientAuthorization::retired);
  }

  @Test
  void aRevocationFollowsRetirementAndNeverTheOtherWay() throws Exception {
    Login client = api.known(api.addClient("suspect"));
    retire(client).expect(200);
    Follower follower = new Follower(api, broker).catchUp();

    api.revoke(client).expect(200);
    assertThat(retire(client).expectError(409, "conflict")).contains("revoked");

    assertThat(follower.next(0).clients())
        .singleElement()
        .matches(each -> each.revoked() && !each.retired());
  }

  @Test
  void aNewRootEndsTheTokensOfARetiredClientToo() throws Exception {
    Login client = api.known(api.addClient("rooted"));
    retire(client).expect(200);
    long retiredAt = authorization(client).revision();

    api.admin(
            "POST",
            "/keys/replace-root",
            Map.of("old_root_key", api.admin("GET", "/root").text("root_key")))
        .expect(200);

    assertThat(authorization(client).tokensFrom()).isGreaterThan(retiredAt);
  }
}

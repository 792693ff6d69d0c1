package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DryRunTest extends PolicyFixture {
  @Test
  void itListsThoseWithRightsWhoCouldNotUseTheLevel() throws Exception {
    api.addBroker("bare");
    api.admin(
            "PUT",
            "/brokers/edge/tee",
            Map.of("public_key", Base64Url.encode(Entropy.bytes(32)), "back_end", "simulator"))
        .expect(200);
    takeToken(subscriber("stock", "#"), "edge", false);
    takeToken(subscriber("ready", "ward/1"), "edge", true);
    takeToken(subscriber("relayless", "ward/+"), "bare", true);
    subscriber("silent", "ward/1/ecg");
    takeToken(subscriber("elsewhere", "lab/#"), "edge", false);
    api.revoke(subscriber("revoked", "ward/#")).expect(200);
    policy.rule(PolicyApi.at(subscriber("denied", "#")), "deny sub ward/#");
    Login upgraded = subscriber("upgraded", "ward/#");
    takeToken(upgraded, "edge", false);
    takeToken(upgraded, "edge", true);
    for (String sealing : List.of("production", "none", "unsaid")) {
      Login client = subscriber("tee-" + sealing, "ward/#");
      Map<String, String> request =
          new HashMap<>(
              Map.of(
                  "audience",
                  "edge",
                  "propolis_key_claim",
                  Api.keyClaim(client, SigningKey.generate())));
      if (!sealing.equals("unsaid")) {
        request.put("propolis_sealing", sealing);
      }
      api.token(client, request).expect(200);
    }
    String role = policy.role("devices");
    policy.rule(role, "allow pub ward/${{clientid}}");
    policy.join(role, PolicyApi.at(policy.client("member")));

    assertThat(losses("ward/#", "sealed"))
        .containsExactly(
            "member no_token_yet",
            "relayless no_relay",
            "silent no_token_yet",
            "stock no_grant",
            "tee-none old_mqtt",
            "tee-production development_tee",
            "tee-unsaid maybe_development_tee");
    assertThat(losses("ward/#", "e2e"))
        .containsExactly("member no_token_yet", "silent no_token_yet", "stock no_grant");
    assertThat(losses("ward/#", "plain")).isEmpty();
  }

  @Test
  void itChangesNothingAndRefusesWhatTheChangeWould() throws Exception {
    api.protect("kept/#", "sealed").expect(200);
    FeedPage feed = api.feed(broker.login(), 0, 0);
    String changes = api.admin("GET", "/audit").body();

    dryRun("new/#", "sealed").expect(200);
    dryRun("kept/#", "plain").expect(200);
    dryRun("kept/a", "e2e").expectError(409, "conflict");

    assertThat(api.feed(broker.login(), 0, 0)).isEqualTo(feed);
    assertThat(api.admin("GET", "/audit").body()).isEqualTo(changes);
  }

  private static Login subscriber(String name, String filter) {
    return api.addClient(name, List.of(), List.of(filter));
  }

  private static void takeToken(Login client, String audience, boolean withGrant) {
    Map<String, String> request = new HashMap<>(Map.of("audience", audience));
    if (withGrant) {
      request.put("propolis_key_claim", Api.keyClaim(client, SigningKey.generate()));
      request.put("propolis_sealing", "any");
    }
    api.token(client, request).expect(200);
  }

  private static Answer dryRun(String filter, String level) {
    return api.admin(
        "PUT", "/protections", Map.of("filter", filter, "level", level, "dry_run", true));
  }

  private static Stream<String> losses(String filter, String level) {
    return dryRun(filter, level)
        .expect(200)
        .json()
        .required("would_lose_access")
        .valueStream()
        .map(loss -> loss.get("name").asString() + " " + loss.get("reason").asString());
  }
}

package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.SourceHistory;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Suspending, resuming and replacing a client's device. */
class DeviceChangeTest extends PolicyFixture {
  private static Answer act(Login client, String act) {
    return api.admin("POST", at(client) + "/" + act);
  }

  private static ClientAuthorization authorization(Login client) throws Exception {
    return new Follower(api, broker).catchUp().clients.get(client.name());
  }

  @Test
  void suspendedClientGetsNothingUntilItIsResumed() throws Exception {
    Login client = api.addClient("paused");
    String token = api.accessToken(client, "edge", "jwt");

    act(client, "suspend").expect(200);

    assertThat(api.token(client).expectError(403, "access_denied")).contains("suspended");
    api.token(new Login("paused", "wrong")).expectError(401, "invalid_client");
    for (String route :
        List.of(
            "/secret", ClientQueries.PATH, SourceHistory.LIVE_PATH, ReportedRefusal.CLIENT_PATH)) {
      api.send("POST", route, client.header(), Api.JSON, "{}".getBytes(UTF_8)).expect(403);
    }
    assertThat(api.isActive(broker, token)).isFalse();
    assertThat(policy.explain(client, "pub", "ward/paused").text("reason")).isEqualTo("suspended");
    assertThat(authorization(client))
        .matches(each -> !each.revoked() && each.tokensFrom() > 0 && each.retainedFrom() == 0);

    act(client, "resume").expect(200);

    assertThat(api.isActive(broker, api.accessToken(client, "edge", "jwt"))).isTrue();
    assertThat(api.isActive(broker, token)).isFalse();
    assertThat(api.admin("GET", "/audit?client=paused").body())
        .contains("client_suspended", "client_resumed");
  }

  @Test
  void whatOutlastedASuspensionCanStillBeEnded() throws Exception {
    Login client = api.addClient("retainer");
    String token = api.accessToken(client, "edge", "jwt");
    act(client, "suspend");
    act(client, "resume");

    api.revokeToken(client, token).expect(200);
    assertThat(new Follower(api, broker).catchUp().revokedTokens).isNotEmpty();

    act(client, "secret").expect(200);
    assertThat(authorization(client)).matches(each -> each.retainedFrom() == each.tokensFrom());
  }

  @Test
  void newDeviceHasTheSameRightsFromNowAndTheOldOneHasNone() throws Exception {
    Login old = api.addClient("swapped", List.of(), List.of("swap/#"));
    String token = api.accessToken(old, "edge", "jwt");
    assertThat(api.verifyToken(api.token(old), broker, server.clock).replacedAt()).isZero();
    act(old, "suspend");
    Instant moment = pass(60);

    Login next = new Login("swapped", act(old, "replace").expect(200).text("secret"));

    api.token(old).expectError(401, "invalid_client");
    assertThat(api.isActive(broker, token)).isFalse();
    pass(60);
    assertThat(policy.grant(next).policy().allowed())
        .singleElement()
        .matches(rule -> rule.since().equals(moment));
    assertThat(api.verifyToken(api.token(next), broker, server.clock).replacedAt())
        .isEqualTo(authorization(next).tokensFrom());
  }

  @Test
  void endedClientStaysEnded() {
    Login client = api.addClient("ended");
    act(client, "suspend");
    api.revoke(client).expect(200);

    Stream.of("suspend", "resume", "replace")
        .forEach(each -> act(client, each).expectError(409, "conflict"));
    assertThat(api.admin("GET", at(client)).text("state")).isEqualTo("revoked");
  }
}

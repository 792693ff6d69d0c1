package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
  @AutoClose private static TestServer server;
  private static Api api;
  private static RegisteredBroker broker;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    installation.set("propolis.secret-lifetime", "10d");
    server = new TestServer(installation, new TestClock());
    api = server.api;
    broker = api.addBroker("edge");
  }

  @Test
  void aSecretExpiresAndOnlyItsHolderIsToldSo() {
    Answer registered = api.register(api.enrolmentCode(Map.of()), Map.of());
    Login client = registered.login();
    assertThat(registered.json().get("client_secret_expires_at").longValue())
        .isEqualTo(server.clock.peek().plus(Duration.ofDays(10)).getEpochSecond());
    passDays(9);
    assertThat(api.token(client).json().get("propolis_secret_expires_in").longValue())
        .isEqualTo(86_400);
    passDays(1);

    assertThat(api.token(client).expectError(401, "invalid_client")).contains("expired");
    assertThat(renew(client).expectError(401, "invalid_client")).contains("expired");
    assertThat(api.token(new Login(client.name(), "wrong")).expectError(401, "invalid_client"))
        .doesNotContain("expired");
    api.token(reset(client)).expect(200);
  }

  @Test
  void aSecretThatExpiresInMidRequestGetsNeitherASuccessorNorAToken() {
    Login renewing = api.addClient("slow-renewal");
    // The first reading is for authentication, which comes before the body.
    server.clock.afterNextReading(() -> passDays(10));
    assertThat(renew(renewing).expectError(401, "invalid_client")).contains("expired");

    Login asking = api.addClient("slow-request");
    server.clock.afterNextReading(() -> passDays(10));
    assertThat(api.token(asking).expectError(401, "invalid_client")).contains("expired");
  }

  @Test
  void theOldSecretWorksUntilTheNewOneIsUsed() {
    Login old = api.addClient("renewer");
    String token = api.accessToken(old, "edge", "jwt");
    Login lost = renew(old).login();
    api.token(old).expect(200);
    Login fresh = renew(old).login();

    api.token(lost).expectError(401, "invalid_client");
    api.token(fresh).expect(200);
    api.token(old).expectError(401, "invalid_client");
    api.token(fresh).expect(200);
    assertThat(api.isActive(broker, token)).isTrue();
  }

  @Test
  void anUnusedSecretOutlivesTheOldOneButNotItsOwnTime() {
    Login early = api.addClient("early");
    Login late = api.addClient("late");
    passDays(6);
    Login earlyNext = renew(early).login();
    Login lateNext = renew(late).login();
    passDays(6);

    api.token(early).expectError(401, "invalid_client");
    api.token(earlyNext).expect(200);
    passDays(4);
    assertThat(api.token(lateNext).expectError(401, "invalid_client")).contains("expired");
  }

  @Test
  void aResetEndsBothSecretsAndTellsBrokersWhichTokensAreDead() throws Exception {
    Login old = api.addClient("robbed");
    Login unused = renew(old).login();
    long before = api.verifyToken(api.token(old), broker, server.clock).revision();
    Follower follower = new Follower(api, broker).catchUp();

    Login fresh = reset(old);

    api.token(old).expectError(401, "invalid_client");
    api.token(unused).expectError(401, "invalid_client");
    long after = api.verifyToken(api.token(fresh), broker, server.clock).revision();
    assertThat(follower.catchUp().clients.get("robbed").tokensFrom())
        .isGreaterThan(before)
        .isLessThanOrEqualTo(after);
  }

  @Test
  void nothingBringsARevokedClientBack() {
    Login client = api.addClient("gone");
    Login unused = renew(client).login();
    api.revoke(client).expect(200);

    renew(client).expectError(401, "invalid_client");
    api.token(unused).expectError(401, "invalid_client");
    api.admin("POST", "/clients/gone/secret").expectError(409, "conflict");
    api.admin("POST", "/clients/nobody/secret").expectError(404, "not_found");
    renew(broker.login()).expectError(401, "invalid_client");
  }

  private static Answer renew(Login client) {
    return api.send("POST", "/secret", client.header());
  }

  private static Login reset(Login client) {
    return new Login(
        client.name(),
        api.admin("POST", "/clients/" + client.name() + "/secret").expect(200).text("secret"));
  }

  private static void passDays(int days) {
    server.clock.advance(Duration.ofDays(days));
  }
}

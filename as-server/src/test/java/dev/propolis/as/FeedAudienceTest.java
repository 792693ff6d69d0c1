package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.SeenToken;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The host of the broker {@code hostile} wants to learn of the clients of {@code edge}. */
class FeedAudienceTest extends PolicyFixture {
  private static RegisteredBroker hostile;

  @BeforeAll
  static void addHostileBroker() throws Exception {
    hostile = api.addBroker("hostile");
  }

  @Test
  void aBrokerHearsNothingOfAnotherBrokersClient() throws Exception {
    Login client = api.addClient("oncology");
    api.revokeToken(client, api.accessToken(client, "edge", "jwt")).expect(200);
    assertThat(feedOf(broker)).contains("oncology");
    assertThat(feedOf(hostile)).doesNotContain("oncology");

    policy.rule(PolicyApi.at(client), "deny pub x");
    api.revoke(client).expect(200);

    assertThat(feedOf(hostile)).doesNotContain("oncology");
    assertThat(feedOf(api.addBroker("later"))).doesNotContain("oncology");
    assertThat(new Follower(api, broker).catchUp().clients.get("oncology").revoked()).isTrue();
  }

  @Test
  void aRefusedRequestIntroducesNobody() throws Exception {
    Login client = api.addClient("refused");

    api.token(client, Map.of("audience", "hostile", "scope", "publish_other")).expect(400);

    assertThat(feedOf(hostile)).doesNotContain("refused");
  }

  @Test
  void theFirstTokenBringsAClientWhoseLastChangeTheBrokerHasReadPast() throws Exception {
    Login client = api.addClient("roaming");
    Follower follower = new Follower(api, broker).catchUp();
    assertThat(follower.clients).doesNotContainKey("roaming");

    SeenToken token = tokenOf(client, broker);

    assertThat(follower.catchUp().rulesOf("roaming")).containsExactly("allow pub ward/roaming");
    assertThat(follower.clients.get("roaming").revision()).isLessThan(token.revision());
  }

  @Test
  void aFirstTokenThatRacesARevocationIsRefusedOrRevoked() throws Exception {
    Follower follower = new Follower(api, broker).catchUp();
    for (int i = 0; i < 20; i++) {
      Login client = api.addClient("racer" + i);
      CompletableFuture<Answer> token =
          CompletableFuture.supplyAsync(() -> api.token(client, Map.of("audience", "edge")));
      follower.next(0);
      api.revoke(client).expect(200);
      boolean issued = token.get().status() == 200;

      assertThat(
              Optional.ofNullable(follower.catchUp().clients.get(client.name()))
                  .map(ClientAuthorization::revoked))
          .isEqualTo(issued ? Optional.of(true) : Optional.empty());
    }
  }

  @Test
  void aBrokerCannotClaimAClientWithoutThatClientsTokenForIt() throws Exception {
    SeenToken forAnother = tokenOf(api.addClient("guessed"), broker);
    SeenToken own = tokenOf(api.addClient("insider"), hostile);

    api.showTokens(
            hostile.login(),
            List.of(
                forAnother,
                new SeenToken("guessed", own.revision(), own.id()),
                new SeenToken("guessed", 0, "")))
        .expectJson("{}");

    assertThat(feedOf(hostile)).contains("insider").doesNotContain("guessed");
  }

  @Test
  void onlyABrokerShowsTokensAndOnlyWithinBounds() {
    SeenToken token = new SeenToken("a", 1, "id");
    api.showTokens(api.addClient("no-broker"), List.of(token)).expectError(401, "invalid_client");
    for (List<SeenToken> tokens :
        List.of(
            Collections.nCopies(501, token),
            List.of(new SeenToken("a", -1, "id")),
            List.of(new SeenToken("a".repeat(300), 1, "id")))) {
      api.showTokens(hostile.login(), tokens).expectError(400, "invalid_request");
    }
  }

  @Test
  void clientsFromBeforeTheUpgradeCountForTheBrokersOfThatTime(@TempDir Path folder)
      throws Exception {
    Installation installation = new Installation(folder);
    RegisteredBroker old;
    Login client;
    try (TestServer before = new TestServer(installation, new TestClock())) {
      old = before.api.addBroker("old");
      client = before.api.addClient("veteran");
      before.database().sql("DROP TABLE broker_client").update();
      before
          .database()
          .sql("DELETE FROM \"flyway_schema_history\" WHERE \"version\" IS NOT NULL")
          .update();
    }

    try (TestServer after = new TestServer(installation, new TestClock())) {
      after.api.revoke(client).expect(200);

      assertThat(new Follower(after.api, old).catchUp().clients.get("veteran").revoked()).isTrue();
      assertThat(new Follower(after.api, after.api.addBroker("new")).catchUp().clients).isEmpty();
    }
  }

  private static SeenToken tokenOf(Login client, RegisteredBroker at) throws Exception {
    TokenClaims claims =
        api.verifyToken(api.token(client, Map.of("audience", at.login().name())), at, server.clock);
    return new SeenToken(claims.subject(), claims.revision(), claims.id());
  }

  private static String feedOf(RegisteredBroker reader) {
    return api.send("GET", "/feed", reader.login().header()).expect(200).body();
  }
}

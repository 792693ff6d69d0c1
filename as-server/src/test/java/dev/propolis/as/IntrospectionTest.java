package dev.propolis.as;

import static dev.propolis.as.PolicyApi.at;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.RevokedToken;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Introspection and revocation, on a server with two brokers. */
class IntrospectionTest extends PolicyFixture {
  private static RegisteredBroker other;

  @BeforeAll
  static void addSecondBroker() throws Exception {
    other = api.addBroker("other");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "opaque"})
  void aBrokerLearnsAllThatALiveTokenSays(String format) throws Exception {
    Login client = api.addClient("reader-" + format);
    policy.rule(at(client), "deny sub x");
    Answer issued =
        api.token(
            client,
            Map.of("audience", "edge", "propolis_token_format", format, "cnonce", "AAEC_w"));
    String token = issued.text("access_token");

    Answer answer = api.introspect(broker.login(), token).expect(200);

    TokenClaims claims =
        new TokenVerifier(
                Installation.ISSUER,
                "edge",
                broker.tokenKey(),
                id -> Optional.empty(),
                server.clock)
            .verifyIntrospected(answer.body())
            .claims();
    assertThat(OpaqueToken.hasShape(token)).isEqualTo(format.equals("opaque"));
    assertThat(claims.subject()).isEqualTo(client.name());
    assertThat(claims.cnonce()).contains("AAEC_w");
    assertThat(claims.expiresAt()).isEqualTo(in(3600));
    assertThat(PolicyApi.words(claims.policy()))
        .containsExactly("allow pub ward/" + client.name(), "deny sub x");
    Secret key = Jwks.toSecret(JWK.parse(issued.json().at("/cnf/jwk").toString()));
    assertThat(claims.confirmation().verifies(new byte[8], key.hmacSha256(new byte[8]))).isTrue();
    assertThat(answer.body()).doesNotContain(Base64Url.encode(key.reveal()));
    Answer byJson =
        api.send(
            "POST",
            "/introspect",
            broker.login().header(),
            Api.ACE_JSON,
            Api.json(Map.of("token", token)).getBytes(UTF_8));
    assertThat(byJson.header("Content-Type")).isEqualTo(Api.ACE_JSON);
    assertThat(byJson.text("jti")).isEqualTo(claims.id());
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "opaque"})
  void onlyATokensOwnBrokerLearnsOfIt(String format) {
    Login client = api.addClient("private-" + format);
    String token = api.accessToken(client, "edge", format);

    assertThat(api.introspect(other.login(), token).expect(403).body()).isEmpty();
    assertThat(api.introspect(client, token).expect(403).body()).isEmpty();
    api.introspect(new Login("edge", other.login().secret()), token)
        .expectError(401, "invalid_client");
    api.send("POST", "/introspect", null).expectError(401, "invalid_client");
    api.send("POST", "/introspect", broker.login().header()).expectError(400, "invalid_request");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "opaque"})
  void aTokenEndsWithItsTimeItsClientsSecretOrItsClient(String format) {
    Login client = api.addClient("mortal-" + format);
    String expired = api.accessToken(client, "edge", format);
    pass(3600);
    api.introspect(broker.login(), expired).expectJson("{'active': false}");

    String beforeReset = api.accessToken(client, "edge", format);
    Login reset =
        new Login(client.name(), api.admin("POST", at(client) + "/secret").text("secret"));
    String afterReset = api.accessToken(reset, "edge", format);
    assertThat(api.isActive(broker, beforeReset)).isFalse();
    assertThat(api.isActive(broker, afterReset)).isTrue();

    api.revoke(client).expect(200);
    assertThat(api.isActive(broker, afterReset)).isFalse();
  }

  @Test
  void whatThisServerDidNotIssueIsInactiveAndNeedsNoRevoking() {
    Login client = api.addClient("forger");
    String[] first = api.accessToken(client, "edge", "jwt").split("\\.", -1);
    String[] second = api.accessToken(client, "edge", "jwt").split("\\.", -1);
    String none = Base64Url.encode("{\"alg\":\"none\"}".getBytes(UTF_8));

    for (String token :
        List.of(
            "x",
            "a.b.c",
            OpaqueToken.generate(),
            first[0] + "." + second[1] + "." + first[2],
            none + "." + first[1] + ".",
            first[0] + ".e30." + first[2])) {
      api.introspect(broker.login(), token).expectJson("{'active': false}");
      api.revokeToken(client, token).expect(200);
    }
    assertThat(api.isActive(broker, String.join(".", first))).isTrue();
    assertThat(api.isActive(broker, String.join(".", second))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "opaque"})
  void itsOwnerAloneRevokesATokenAndItsBrokerAloneHearsOfIt(String format) throws Exception {
    Login client = api.addClient("revoker-" + format);
    String token = api.accessToken(client, "edge", format);
    String kept = api.accessToken(client, "edge", format);
    String id = api.introspect(broker.login(), token).text("jti");
    Follower edge = new Follower(api, broker).catchUp();

    api.revokeToken(api.addClient("stranger-" + format), token).expectError(400, "invalid_grant");
    api.revokeToken(broker.login(), token).expectError(401, "invalid_client");
    assertThat(api.isActive(broker, token)).isTrue();
    api.revokeToken(client, token).expect(200);
    api.revokeToken(client, token).expect(200);

    assertThat(api.isActive(broker, token)).isFalse();
    assertThat(api.isActive(broker, kept)).isTrue();
    assertThat(edge.next(0).tokens())
        .extracting(RevokedToken::id, RevokedToken::expiresAt)
        .containsExactly(tuple(id, in(3600)));
    assertThat(new Follower(api, other).catchUp().revokedTokens).doesNotContain(id);
    pass(3600);
    api.accessToken(client, "edge", format);
    assertThat(new Follower(api, broker).catchUp().revokedTokens).contains(id);
  }

  @Test
  void aRevokedTokenAnswersAWaitingBroker() throws Exception {
    Login client = api.addClient("awaited");
    String token = api.accessToken(client, "edge", "jwt");
    Follower follower = new Follower(api, broker).catchUp();
    FutureTask<FeedPage> waiting = new FutureTask<>(() -> follower.next(25));
    Future<FeedPage> page =
        server.awaitFeedReading(
            () -> {
              new Thread(waiting).start();
              return waiting;
            });

    api.revokeToken(client, token).expect(200);

    assertThat(page.get(20, TimeUnit.SECONDS).tokens()).hasSize(1);
  }

  @Test
  void aClockThatIsSetBackDoesNotDefeatARevocation() {
    Login client = api.addClient("traveller");
    String token = api.accessToken(client, "edge", "jwt");
    pass(-600);
    api.revokeToken(client, token).expect(200);
    pass(600);

    assertThat(api.isActive(broker, token)).isFalse();
  }

  @Test
  void revokedTokensArePagedWithTheClientsAndUseUpTheQuotaUntilTheyExpire() throws Exception {
    pass(3600);
    Login client = api.addClient("hoarder");
    api.accessToken(client, "edge", "opaque");
    Follower follower = new Follower(api, broker).catchUp();
    server
        .database()
        .sql(
            "INSERT INTO revoked_token (token_id, client_name, audience, expires_at, revision) SELECT 't' || X, 'hoarder', 'edge', ?, X + ? FROM "
                + TestServer.numbers(999))
        .params(in(3600).atOffset(ZoneOffset.UTC), follower.revision)
        .update();
    pass(10);
    api.known(api.addClient("after-the-tokens"));

    FeedPage first = follower.next(0);
    assertThat(first.tokens()).hasSize(200);
    assertThat(first.clients()).isEmpty();
    assertThat(follower.catchUp().revokedTokens)
        .filteredOn(id -> id.matches("t[0-9]+"))
        .hasSize(999);
    assertThat(follower.clients).containsKey("after-the-tokens");
    api.token(client, Map.of("audience", "edge")).expectError(429, "temporarily_unavailable");

    pass(3600);
    api.accessToken(client, "edge", "jwt");
  }

  @Test
  void onlyTheLatestHundredExpiredOpaqueTokensAreKept() throws Exception {
    Login client = api.addClient("opaque-for-long");
    for (int i = 0; i < 103; i++) {
      api.accessToken(client, "edge", "opaque");
      pass(3601);
    }
    assertThat(
            server
                .database()
                .sql("SELECT COUNT(*) FROM opaque_token WHERE client_name = ?")
                .param(client.name())
                .query(Long.class)
                .single())
        .isEqualTo(101);
  }

  @Test
  void tokensThatWereGatheredFirstCannotBeRevokedPastTheBound() throws Exception {
    Login client = api.addClient("gatherer");
    String first = api.accessToken(client, "edge", "jwt");
    String second = api.accessToken(client, "edge", "jwt");
    Follower follower = new Follower(api, broker).catchUp();
    useUpQuota(client);

    api.revokeToken(client, first).expect(200);

    assertThat(api.isActive(broker, first)).isFalse();
    assertThat(api.isActive(broker, second)).isFalse();
    FeedPage news = follower.next(0);
    assertThat(news.tokens()).isEmpty();
    assertThat(follower.clients.get("gatherer").tokensFrom()).isEqualTo(news.revision());
    api.revokeToken(client, second).expect(200);
    assertThat(follower.next(0).revision()).isEqualTo(news.revision());
    api.token(client, Map.of("audience", "edge")).expectError(429, "temporarily_unavailable");
    pass(3600);
  }

  @Test
  void anExpiredTokenIsRevokedByItsOwnerAloneEvenAfterRotations() throws Exception {
    Login client = api.addClient("belated");
    Answer issued = api.token(client, Map.of("audience", "edge"));
    TokenClaims claims = api.verifyToken(issued, broker, server.clock);
    String token = issued.text("access_token");
    pass(3600);
    api.admin("POST", "/keys/rotate").expect(200);
    api.admin("POST", "/keys/rotate").expect(200);
    Login stranger = api.addClient("belated-stranger");
    Follower follower = new Follower(api, broker).catchUp();

    api.revokeToken(stranger, token).expectError(400, "invalid_grant");
    api.revokeToken(
            client, token.substring(0, token.lastIndexOf('.') + 1) + Base64Url.encode(new byte[64]))
        .expect(200);
    assertThat(follower.next(0).tokens()).isEmpty();
    api.revokeToken(client, token).expect(200);

    assertThat(follower.next(0).tokens())
        .containsExactly(
            new RevokedToken(
                claims.id(),
                claims.expiresAt(),
                Optional.of(new RevokedToken.Issue("belated", claims.revision()))));
  }

  @Test
  void anExpiredTokenThatIsForgottenTakesOnlyOlderOnesWithIt() throws Exception {
    Login client = api.addClient("forgetful");
    Answer oldest = api.token(client, Map.of("audience", "edge"));
    long revision = api.verifyToken(oldest, broker, server.clock).revision();
    useUpQuota(client);
    server
        .database()
        .sql("UPDATE revoked_token SET token_revision = ? WHERE client_name = 'forgetful'")
        .param(revision + 1)
        .update();
    pass(3600);
    String live = api.accessToken(client, "edge", "jwt");

    api.revokeToken(client, oldest.text("access_token")).expect(200);

    assertThat(new Follower(api, broker).catchUp().clients.get("forgetful").tokensFrom())
        .isEqualTo(revision + 1);
    assertThat(
            server
                .database()
                .sql("SELECT COUNT(*) FROM revoked_token WHERE client_name = 'forgetful'")
                .query(Long.class)
                .single())
        .isEqualTo(1000);
    assertThat(api.isActive(broker, live)).isTrue();
  }

  @Test
  void aResetFreesTheQuotaThatAThiefHasUsedUp() {
    Login robbed = api.addClient("locked-out");
    String revoked = api.accessToken(robbed, "edge", "jwt");
    api.revokeToken(robbed, revoked).expect(200);
    useUpQuota(robbed);

    Answer reset = api.admin("POST", "/clients/locked-out/secret");

    api.accessToken(new Login(robbed.name(), reset.text("secret")), "edge", "jwt");
    assertThat(api.isActive(broker, revoked)).isFalse();
  }

  /** The rows' revisions are below 1, so that no follower is sent them. */
  private static void useUpQuota(Login client) {
    server
        .database()
        .sql(
            """
        INSERT INTO revoked_token (token_id, client_name, audience, expires_at, revision)
        SELECT CONCAT(:name, X), :name, 'edge', :expiry,
        -X - (SELECT revision * 1000 FROM client WHERE name = :name) FROM
        """
                + TestServer.numbers(1000))
        .param("name", client.name())
        .param("expiry", in(3600).atOffset(ZoneOffset.UTC))
        .update();
  }

  @Test
  void noBrokerCanReadTheKeyInAnothersToken() throws Exception {
    Answer issued = api.token(api.addClient("roamer"), Map.of("audience", "edge"));

    assertThat(api.verifyToken(issued, broker, server.clock).audience()).isEqualTo("edge");
    assertThatThrownBy(
            () ->
                api.verifyToken(
                    issued, new RegisteredBroker(broker.login(), other.tokenKey()), server.clock))
        .isInstanceOf(TokenException.class);
  }
}

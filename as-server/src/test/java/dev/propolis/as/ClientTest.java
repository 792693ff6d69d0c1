package dev.propolis.as;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientTest {
  @AutoClose private static TestServer server;
  private static Api api;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    api.addBroker("edge");
  }

  @Test
  void listsClientsInPagesWithoutTheirSecrets() {
    api.addClient("z1", List.of("b", "a/é", "b"), List.of("c/#"));
    api.revoke(api.addClient("z2")).expect(200);
    api.admin("POST", "/clients", "{'name':'z3'}").expect(201);

    api.admin("GET", "/clients?after=z&limit=2")
        .expectJson(
            """
            {'clients': [
              {'name': 'z1', 'revoked': false, 'publish': ['b', 'a/é'], 'subscribe': ['c/#']},
              {'name': 'z2', 'revoked': true, 'publish': ['ward/z2'], 'subscribe': []}],
             'next_after': 'z2'}
            """);
    api.admin("GET", "/clients?after=z2&limit=1")
        .expectJson("{'clients':[{'name':'z3','revoked':false,'publish':[],'subscribe':[]}]}");
    assertThat(api.admin("GET", "/clients").body()).contains("z1", "z2", "z3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1001", "-1", "many", "99999999999"})
  void aPageIsBounded(String limit) {
    api.admin("GET", "/clients?limit=" + limit).expectError(400, "invalid_request");
  }

  @Test
  void aNameIsNeverReused() {
    Login client = api.addClient("once");
    assertThat(Base64.getUrlDecoder().decode(client.secret())).hasSize(32);

    api.admin("POST", "/clients", "{'name':'once'}").expectError(409, "conflict");
    api.token(client).expect(200);
    api.revoke(client).expect(200);
    assertThat(api.admin("POST", "/clients", "{'name':'once'}").expectError(409, "conflict"))
        .contains("revoked");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{}",
        "{'name':''}",
        "{'name':'a/b'}",
        "{'name':'../a'}",
        "{'name':7}",
        "{'name':'bad','name':'bad'}",
        "{'name':'bad','deny':['a']}",
        "{'name':'bad','publish':'a'}",
        "{'name':'bad','publish':[null]}",
        "{'name':'bad','publish':['']}",
        "{'name':'bad','publish':['a/#/b']}",
        "{'name':'bad','publish':['a\\u0000']}",
        "{'name':'bad','publish':['\\ud800']}",
        "{'name':'bad','subscribe':['$share/group/a']}",
        "{'name':'bad','publish':['$propolis/hello']}",
        "{'name':'bad','subscribe':['$propolis/#']}"
      })
  void refusesABadRegistration(String body) {
    api.admin("POST", "/clients", body).expectError(400, "invalid_request");

    api.admin("POST", "/clients/bad/revoke").expectError(404, "not_found");
  }

  @Test
  void refusesABodyThatIsNotJsonInUtf8() {
    byte[] latin1 = "{\"name\":\"bad\",\"publish\":[\"é\"]}".getBytes(ISO_8859_1);

    api.send("POST", "/admin/v1/clients", api.adminHeader, Api.JSON, latin1)
        .expectError(400, "invalid_request");
    api.send(
            "POST",
            "/admin/v1/clients",
            api.adminHeader,
            "text/plain",
            "{\"name\":\"bad\"}".getBytes(UTF_8))
        .expectError(400, "invalid_request");
  }

  @Test
  void aDescriptionCannotSteerTheOperatorsTerminal() {
    for (String body :
        List.of("{'name':'bad','\\u001b[2J':1}", "{'name':'bad','publish':['\\u001b[2J#']}")) {
      assertThat(api.admin("POST", "/clients", body).expectError(400, "invalid_request"))
          .contains("[2J")
          .doesNotContain("\u001b");
    }
  }

  @Test
  void anAcceptHeaderCannotLoseTheOnlyCopyOfASecret() {
    Answer answer =
        api.send(
            api.request("/admin/v1/clients")
                .headers(
                    "Authorization",
                    api.adminHeader,
                    "Content-Type",
                    Api.JSON,
                    "Accept",
                    "text/html")
                .POST(HttpRequest.BodyPublishers.ofString("{\"name\":\"picky\"}")));

    assertThat(answer.expect(201).header("Cache-Control")).isEqualTo("no-store");
    api.token(new Login("picky", answer.text("secret"))).expect(200);
  }

  @Test
  void refusesAPolicyTooLargeForATokenOrAGrant() {
    assertThat(refusalOf(filters(40, 1000), List.of())).contains("too large", "a token");
    // A token names a filter once for both actions; a grant names it twice.
    assertThat(refusalOf(filters(25, 1000), filters(25, 1000))).contains("too large", "a grant");
    assertThat(refusalOf(List.of("é".repeat(513)), List.of())).contains("too large", "a filter");
  }

  @Test
  void aLargePolicyThatIsAcceptedCanBeIssued() throws Exception {
    Login client = api.addClient("large", filters(32, 1000), List.of());

    assertThat(api.verifyGrant(api.tokenAndGrant(client)).policy().allowed()).hasSize(32);
  }

  @Test
  void revocationTellsWhenTheLastCredentialEnds() throws Exception {
    Login client = api.addClient("leaver");
    api.token(client).expect(200);
    server.clock.advance(Duration.ofMinutes(10));
    Instant last = api.verifyGrant(api.tokenAndGrant(client)).expiresAt();
    server.clock.advance(Duration.ofMinutes(10));
    api.token(api.addClient("stayer")).expect(200);

    api.revoke(client).expectJson("{'name':'leaver','credentials_expire_at':'" + last + "'}");
    api.token(client).expectError(401, "invalid_client");
    assertThat(api.revoke(client).instant("credentials_expire_at")).isEqualTo(last);

    server.clock.advance(Duration.between(server.clock.peek(), last));
    assertThat(api.revoke(client).instant("credentials_expire_at")).isNull();
  }

  @Test
  void aRefusedTokenRequestLeavesNothingLive() {
    Login client = api.addClient("unlucky");
    api.token(client, Map.of("audience", "elsewhere")).expect(400);

    assertThat(api.revoke(client).instant("credentials_expire_at")).isNull();
  }

  @Test
  void revocationTakesNoMembers() {
    Login client = api.addClient("kept");

    api.admin("POST", "/clients/kept/revoke", "{'dry_run':true}")
        .expectError(400, "invalid_request");
    api.token(client).expect(200);
    api.admin("POST", "/clients/kept/revoke", "{}").expect(200);
  }

  private static String refusalOf(List<String> publish, List<String> subscribe) {
    return api.admin(
            "POST", "/clients", Map.of("name", "bad", "publish", publish, "subscribe", subscribe))
        .expectError(400, "invalid_request");
  }

  private static List<String> filters(int count, int length) {
    return IntStream.range(10, 10 + count).mapToObj(i -> i + "x".repeat(length - 2)).toList();
  }
}

package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ProtectionTest {
  @AutoClose private static TestServer server;
  private static Api api;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    api.addBroker("edge");
  }

  @BeforeEach
  void leaveNothingProtectedOrLive() {
    for (JsonNode protection : api.admin("GET", "/protections").json().get("protections")) {
      api.protect(protection.get("filter").stringValue(), "plain").expect(200);
    }
    server.clock.advance(Duration.ofHours(1));
  }

  @Test
  void plainRemovesOnlyThatFilterAndNamesWhatStillCoversIt() {
    api.protect("a/#", "sealed").expect(200);
    api.protect("b/#", "e2e").expect(200);
    api.protect("a/1", "sealed")
        .expectJson(
            "{'filter':'a/1','level':'sealed','older_grants_expire_at':null,'still_protected_by':[]}");

    api.protect("a/1", "plain")
        .expectJson(
            """
            {'filter': 'a/1', 'level': 'plain', 'older_grants_expire_at': null,
             'still_protected_by': [{'filter': 'a/#', 'level': 'sealed'}]}
            """);

    api.admin("GET", "/protections")
        .expectJson(
            "{'protections':[{'filter':'a/#','level':'sealed'},{'filter':'b/#','level':'e2e'}]}");
  }

  @ParameterizedTest
  @CsvSource({"sealed, e2e", "e2e, sealed"})
  void sealedAndE2eNeverOverlap(String first, String second) {
    api.protect("a/+/x", first).expect(200);

    assertThat(api.protect("+/b/#", second).expectError(409, "conflict")).contains("a/+/x");

    api.admin("GET", "/protections")
        .expectJson("{'protections':[{'filter':'a/+/x','level':'" + first + "'}]}");
  }

  @Test
  void aFilterChangesItsOwnLevelInOneStep() {
    api.protect("a/#", "sealed").expect(200);
    api.protect("a/#", "e2e").expect(200);

    api.admin("GET", "/protections").expectJson("{'protections':[{'filter':'a/#','level':'e2e'}]}");
  }

  @Test
  void aChangeTellsWhenOlderGrantsEndEvenThoseOfRevokedClients() throws Exception {
    api.token(api.addClient("early")).expect(200);
    server.clock.advance(Duration.ofMinutes(1));
    Login late = api.addClient("late");
    Instant last = api.verifyGrant(api.tokenAndGrant(late)).expiresAt();
    api.revoke(late).expect(200);
    server.clock.advance(Duration.ofMinutes(1));

    assertThat(api.protect("ward/#", "sealed").instant("older_grants_expire_at")).isEqualTo(last);
    assertThat(api.protect("ward/#", "plain").instant("older_grants_expire_at")).isEqualTo(last);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'filter':'a'}",
        "{'level':'sealed'}",
        "{'filter':'a','level':'SEALED'}",
        "{'filter':'a#','level':'sealed'}",
        "{'filter':'$share/g/a','level':'sealed'}",
        "{'filter':'$propolis/#','level':'sealed'}",
        "{'filter':'a','level':'sealed','dryrun':true}"
      })
  void refusesABadChange(String body) {
    api.admin("PUT", "/protections", body).expectError(400, "invalid_request");
  }

  @Test
  void protectionsCannotOutgrowAClientsToken() {
    String padding = "x".repeat(1000);
    List<String> filters =
        Stream.concat(Stream.of("big/#"), IntStream.range(0, 32).mapToObj(i -> i + padding))
            .toList();
    Login client = api.addClient("big", filters, List.of());
    api.protect("big/1", "sealed").expect(200);

    assertThat(api.protect("big/2" + padding, "sealed").expectError(409, "conflict"))
        .contains("'big'", "too large");
    api.tokenAndGrant(client).expect(200);

    api.revoke(client).expect(200);
    api.protect("big/2" + padding, "sealed").expect(200);
    assertThat(
            api.admin("POST", "/clients", Map.of("name", "as-big", "publish", filters))
                .expectError(400, "invalid_request"))
        .contains("too large");
  }
}

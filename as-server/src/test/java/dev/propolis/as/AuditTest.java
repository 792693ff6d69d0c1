package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.audit.AuditLog;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AuditTest extends PolicyFixture {
  @AutoClose private final LogLines log = new LogLines(LogLines.AUDIT);

  @Test
  void eachChangeIsLoggedAndStoredWithItsActor() {
    Login client = policy.client("bed");
    String owner =
        api.admin("POST", "/owners", "{'name': 'ward', 'subtrees': ['w/#']}").text("token");
    byte[] rule =
        Api.json(Map.of("effect", "allow", "action", "pub", "filter", "w/\"\n{")).getBytes(UTF_8);
    api.send("POST", "/admin/v1/clients/bed/rules", "Bearer " + owner, Api.JSON, rule).expect(201);
    policy.set(client, "patient", "mrs-x");
    api.revoke(client).expect(200);

    assertThat(
            stored("subject=bed")
                .map(each -> each.get("actor").asString() + ": " + each.get("event").asString()))
        .containsExactly(
            "the administrator: client_revoked",
            "the administrator: attribute_set",
            "the owner ward: rule_added",
            "the administrator: client_registered");
    assertThat(lines("rule_added"))
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.get("v").intValue()).isOne();
              assertThat(line.get("actor").asString()).isEqualTo("the owner ward");
              assertThat(line.get("detail").asString()).endsWith("allow pub w/\"\\u000a{");
            });
    assertThat(log.all() + api.admin("GET", "/audit").body())
        .doesNotContain("mrs-x", owner, client.secret());
    api.send("GET", "/admin/v1/audit", "Bearer " + owner).expectError(403, "access_denied");
  }

  @Test
  void aChangeThatIsUndoneLeavesNoRecord() {
    api.protect("u/#", "sealed").expect(200);

    api.protect("u/x", "e2e").expectError(409, "conflict");

    assertThat(stored("subject=u/x")).isEmpty();
    assertThat(lines("protection_set")).hasSize(1);
  }

  @Test
  void aChangeThatCannotBeRecordedIsNotMade() {
    server
        .database()
        .sql("ALTER TABLE audit_event ADD CONSTRAINT broken CHECK (subject <> 'unrecorded')")
        .update();

    api.admin("POST", "/roles", "{'name': 'unrecorded'}").expectError(500, "server_error");

    assertThat(api.admin("GET", "/roles").body()).doesNotContain("unrecorded");
  }

  @Test
  void changesComeInPagesAndASearchIsLiteral() {
    Stream.of("Page_1", "Page_2", "Page_3", "PageX4").forEach(policy::group);

    JsonNode first =
        api.admin("GET", "/audit?text=page_&event=group_added&limit=2").expect(200).json();

    assertThat(first.findValuesAsString("subject")).containsExactly("Page_3", "Page_2");
    assertThat(stored("text=page_&before=" + first.get("next_before"))).hasSize(1);
    assertThat(stored("text=%27%00")).isEmpty();
    assertThat(stored("actor=nobody")).isEmpty();
    Stream.of("limit=0", "limit=1001", "before=x")
        .forEach(query -> api.admin("GET", "/audit?" + query).expectError(400, "invalid_request"));
  }

  @Test
  void tokenDecisionsNameTheClientAndNoSecret() throws Exception {
    Login client = api.addClient("asker");
    String id = api.verifyToken(api.token(client), broker, server.clock).id();
    api.token(client, Map.of("scope", "publish_other")).expectError(400, "invalid_scope");
    api.token(new Login(/* name= */ client.secret(), /* secret= */ "swapped")).expect(401);

    assertThat(lines("token_issued")).singleElement().asString().contains("asker", id, "edge");
    await()
        .untilAsserted(
            () -> {
              assertThat(lines("request_refused").toString())
                  .contains("asker", "invalid_scope", "/token");
              assertThat(lines("caller_refused").toString())
                  .contains("invalid_client", "127.0.0.1");
            });
    assertThat(log.all().toString()).doesNotContain(client.secret());
  }

  @Test
  void aFloodOfRefusalsIsCountedAndNotLogged() {
    AuditLog audit = server.bean("auditLog", AuditLog.class);
    int flood = 5000;

    IntStream.range(0, flood).forEach(i -> audit.refusal("flood", "reason", Map.of()));
    audit.refusal("trickle", "reason", Map.of());

    assertThat(lines("flood").size()).isBetween(120, flood / 10);
    assertThat(lines("trickle")).hasSize(1);
    await()
        .until(
            () -> {
              audit.refusal("flood", "reason", Map.of());
              return lines("flood").stream()
                      .mapToInt(line -> line.path("unlogged_before").asInt(0) + 1)
                      .sum()
                  > flood;
            });
  }

  private List<JsonNode> lines(String event) {
    return log.all().stream()
        .map(line -> JsonMapper.shared().readTree(line))
        .filter(line -> line.get("event").asString().equals(event))
        .toList();
  }

  private static Stream<JsonNode> stored(String query) {
    return api.admin("GET", "/audit?" + query).expect(200).json().get("events").valueStream();
  }
}

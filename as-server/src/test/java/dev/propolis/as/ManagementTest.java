package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ManagementTest {
  @AutoClose private static TestServer server;
  private static Installation installation;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    installation = new Installation(folder);
    installation.set("management.server.port", "0");
    installation.set("propolis.console.enabled", "true");
    installation.set("spring.main.cloud-platform", "kubernetes");
    server = new TestServer(installation, new TestClock());
  }

  @Test
  void healthSaysUpAndNothingOfTheInside() {
    for (String path : List.of("/health", "/health/liveness", "/health/readiness")) {
      JsonNode health = get("/actuator" + path).expect(200).json();
      assertThat(health.get("status").asString()).isEqualTo("UP");
      assertThat(health.propertyNames()).isSubsetOf("status", "groups");
    }
  }

  @Test
  void metricsCountDecisionsAndNameNoClient() throws Exception {
    server.api.addBroker("edge");
    Login client = server.api.addClient("mrs-x");
    server.api.token(client).expect(200);
    server.api.revoke(client).expect(200);
    server.api.token(client).expect(401);

    await()
        .untilAsserted(
            () ->
                assertThat(get("/actuator/prometheus").expect(200).body())
                    .contains(
                        "propolis_decisions_total{event=\"token_issued\"} 1.0",
                        "propolis_changes_total{event=\"client_revoked\"} 1.0",
                        "propolis_refusals_total{event=\"caller_refused\",reason=\"invalid_client\"} 1.0",
                        "propolis_ledger_wait_seconds_count",
                        "propolis_feed_waiting",
                        "http_server_requests_seconds_count",
                        "hikaricp_connections_pending",
                        "jvm_memory_used_bytes")
                    .doesNotContain("mrs-x"));
  }

  @Test
  void neitherPortServesTheOthersRoutes() {
    for (String path :
        List.of(
            "/jwks",
            "/admin/v1/root",
            "/console/login",
            "/actuator",
            "/actuator/env",
            "/actuator/heapdump")) {
      assertThat(get(path).expectError(403, "access_denied")).contains("only health and metrics");
    }
    server.api.send("GET", "/actuator/health", null).expectError(403, "access_denied");
    server.api.send("GET", "/actuator/prometheus", null).expectError(403, "access_denied");
  }

  @Test
  void evenOnKubernetesACallerCannotStateItsOwnAddress() {
    try (LogLines log = new LogLines(LogLines.AUDIT)) {
      server.api.send(server.api.request("/admin/v1/root").header("X-Forwarded-For", "192.0.2.1"));

      await().until(() -> log.all().toString().contains("invalid_token"));
      assertThat(log.all().toString()).doesNotContain("192.0.2.1");
    }
  }

  @Test
  void itListensOnLoopbackAlone() throws Exception {
    // The kernel's tables give a listener's address in hex, with the state 0A.
    String port = ":%04X ".formatted(server.managementPort());
    assertThat(
            Stream.of("tcp", "tcp6")
                .map(table -> Path.of("/proc/net", table))
                .filter(Files::exists)
                .flatMap(table -> Assertions.linesOf(table).stream())
                .filter(line -> line.contains(port) && line.contains(":0000 0A ")))
        .singleElement()
        .asString()
        .contains("0100007F" + port);
  }

  @Test
  @EnabledIf("dev.propolis.as.Postgres#isChosen")
  void withoutItsDatabaseItIsAliveButNotReadyAndThenRecovers() throws Exception {
    String name = installation.postgres.name();
    Postgres.administer("ALTER DATABASE " + name + " ALLOW_CONNECTIONS FALSE");
    try {
      Postgres.administer(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + name + "'");

      get("/actuator/health/readiness").expect(503);
      get("/actuator/health/liveness").expect(200);
    } finally {
      Postgres.administer("ALTER DATABASE " + name + " ALLOW_CONNECTIONS TRUE");
    }

    get("/actuator/health/readiness").expect(200);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> server.api.admin("GET", "/root").status() == 200);
  }

  private static Answer get(String path) {
    return server.api.send(
        HttpRequest.newBuilder(
                URI.create(
                    "http://" + Installation.LOOPBACK + ":" + server.managementPort() + path))
            .header("Authorization", server.api.adminHeader));
  }
}

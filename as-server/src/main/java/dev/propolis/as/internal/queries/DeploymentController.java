package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.query.internal.manifest.Deployment;
import java.time.Instant;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The admin routes for queries. */
@RestController
@RequestMapping("/admin/v1/brokers/{audience}/queries")
class DeploymentController {
  private final Queries queries;
  private final QueryStore store;
  private final Memberships memberships;
  private final BrokerReports reports;

  DeploymentController(
      Queries queries, QueryStore store, Memberships memberships, BrokerReports reports) {
    this.queries = queries;
    this.store = store;
    this.memberships = memberships;
    this.reports = reports;
  }

  @PostMapping
  ResponseEntity<byte[]> deploy(@PathVariable String audience, @RequestAttribute Body body) {
    Members request =
        body.json()
            .only("name", "sql", "output_topic", "role", "min_sources", "silence_ms", "replace");
    return Json.created(toJson(queries.deploy(audience, Queries.Request.read(request))));
  }

  @GetMapping
  ResponseEntity<byte[]> list(@PathVariable String audience) {
    ObjectNode answer = Json.object();
    answer
        .putArray("queries")
        .addAll(store.all(queries.broker(audience).audience()).stream().map(this::toJson).toList());
    return Json.ok(answer);
  }

  @GetMapping("/{name}")
  ResponseEntity<byte[]> show(@PathVariable String audience, @PathVariable String name) {
    StoredQuery query = queries.get(audience, name);
    return Json.ok(toJson(query).put("sql", query.manifest().sql()));
  }

  @DeleteMapping("/{name}")
  ResponseEntity<byte[]> withdraw(
      @PathVariable String audience, @PathVariable String name, @RequestAttribute Body body) {
    body.requireNoMembers();
    return Json.ok(
        Json.object().put("older_grants_expire_at", queries.withdraw(audience, name).toString()));
  }

  private ObjectNode toJson(StoredQuery query) {
    Deployment deployment = query.deployment();
    ObjectNode json =
        Json.object()
            .put("name", query.name())
            .put("manifest_hash", query.manifest().hash().toString())
            .put("output_topic", deployment.outputTopic())
            .put("deployed_at", query.deployedAt().toString());
    query.roles().forEach(json.putArray("roles")::add);
    json.put(
        "clients_in_roles", memberships.principalsOf(query).stream().mapToInt(List::size).sum());
    if (deployment.minimumSources() > 0) {
      json.put("min_sources", deployment.minimumSources())
          .put("silence_ms", deployment.silence().toMillis());
    }
    json.put("wait_ms", query.manifest().bound())
        .put("partitioned", query.manifest().program().partitioned());
    store
        .latestMembership(query)
        .ifPresent(
            latest ->
                json.putObject("membership")
                    .put("version", latest.version())
                    .put("from", Instant.ofEpochMilli(latest.from()).toString())
                    .put("sources", latest.sources().size()));
    json.putNull("broker");
    reports
        .on(query)
        .ifPresent(
            report ->
                json.putObject("broker")
                    .put("state", report.state())
                    .put("membership", report.membership())
                    .put("cause", report.cause().orElse(null)));
    return json;
  }
}

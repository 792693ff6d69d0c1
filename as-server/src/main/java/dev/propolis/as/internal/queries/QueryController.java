package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Printable;
import java.security.Principal;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes by which brokers learn what to run, and consumers what to verify results against. */
@RestController
record QueryController(
    Queries queries,
    QueryStore store,
    QueryGrants grants,
    BrokerReports reports,
    BrokerStore brokers,
    ClientLogins logins,
    Evaluator evaluator,
    KeyRing keys,
    Ledger ledger) {
  /** A page takes no further membership once it has this many bytes of them. */
  private static final int FULL_PAGE = 32 * 1024;

  private static final Set<String> STATES = Set.of("starting", "running", "finished", "failed");

  /** A broker says how its queries do, and is told which it should have. */
  @PostMapping("/queries")
  ResponseEntity<byte[]> list(Principal broker, @RequestAttribute Body body) {
    Map<String, BrokerReports.Report> told = new HashMap<>();
    for (Members each : body.json().only("queries").objects("queries")) {
      if (!STATES.contains(
          each.only("manifest_hash", "state", "membership", "cause", "live").text("state"))) {
        throw Refusal.invalidRequest("A query's state is unknown.");
      }
      told.put(
          each.text("manifest_hash"),
          new BrokerReports.Report(
              each.text("state"),
              version(each, "membership"),
              each.optionalText("cause").map(Printable::of),
              each.flag("live")));
    }
    reports.record(broker.getName(), told);
    ObjectNode answer = Json.object();
    ArrayNode list = answer.putArray("queries");
    for (StoredQuery query : queries.runnable(broker.getName())) {
      list.addObject()
          .put("name", query.name())
          .put("manifest_hash", query.manifest().hash().toString())
          .put("membership", store.versionAt(query, Instant.ofEpochMilli(Long.MAX_VALUE)));
    }
    return Json.ok(answer);
  }

  /**
   * Gives a broker a query with a new grant. Without {@code after}, it starts at the membership in
   * force.
   */
  @PostMapping("/queries/{name}")
  ResponseEntity<byte[]> fetch(
      Principal broker, @PathVariable String name, @RequestAttribute Body body) {
    int after = version(body.json().only("after"), "after");
    return Json.ok(
        ledger.commit(
            now -> {
              StoredQuery query = queries.upToDate(queries.get(broker.getName(), name));
              return page(query, after > 0 ? after : store.versionAt(query, now) - 1)
                  .put(
                      "grant",
                      Base64Url.encode(grants.issue(query, brokers.get(broker.getName()), now)));
            }));
  }

  /** The same refusal meets an unknown query and one whose results the client may not have. */
  @PostMapping("/query")
  ResponseEntity<byte[]> describe(
      @AuthenticationPrincipal ClientLogin login, @RequestAttribute Body body) {
    Members request = body.json();
    String name = request.text("name");
    int after = version(request, "after");
    return Json.ok(
        ledger.commit(
            now -> {
              logins.confirm(login);
              Policy policy = evaluator.policyOf(login.getName(), now);
              StoredQuery query =
                  request
                      .optionalText("audience")
                      .or(() -> brokers.findDefault(login.getName()).map(Broker::audience))
                      .flatMap(audience -> store.find(audience, name))
                      .filter(
                          found ->
                              policy.allows(Action.SUBSCRIBE, found.deployment().outputTopic()))
                      .orElseThrow(
                          () ->
                              Refusal.invalidRequest(
                                  "That broker has no query of this name whose output topic the client may subscribe to."));
              return page(queries.upToDate(query), after)
                  .put("root_key", keys.grantKeys().root().toString());
            }));
  }

  private ObjectNode page(StoredQuery query, int after) {
    ObjectNode page = Json.object().put("manifest", query.signedManifest().toString());
    ArrayNode memberships = page.putArray("memberships");
    Iterator<Integer> versions = store.versionsAfter(query, after).iterator();
    int last = after;
    for (int size = 0; size < FULL_PAGE && versions.hasNext(); ) {
      last = versions.next();
      byte[] signed = store.signedMembership(query, last);
      memberships.add(Base64Url.encode(signed));
      size += signed.length;
    }
    return page.put("last", last).put("more", versions.hasNext());
  }

  private static int version(Members members, String name) {
    return members.optionalNumber(name, 0, Integer.MAX_VALUE).orElse(0);
  }
}

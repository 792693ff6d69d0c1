package dev.propolis.as.internal.queries;

import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.Filters;
import dev.propolis.as.internal.policy.ProtectionStore;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.stream.QueryPrincipal;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.query.internal.manifest.Program;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Service;

/** Gives the stream TA what one query needs: to read its streams, and to publish its results. */
@Service
class QueryGrants {
  private final ProtectionStore protections;
  private final KeyRing keys;
  private final Duration lifetime;

  QueryGrants(ProtectionStore protections, KeyRing keys, Settings settings) {
    this.protections = protections;
    this.keys = keys;
    lifetime = settings.tokenLifetime();
  }

  Duration lifetime() {
    return lifetime;
  }

  /** Refuses unless every topic that the query reads or writes is sealed. */
  byte[] issue(StoredQuery query, Broker broker, Instant now) {
    List<Rule> rules = new ArrayList<>();
    // From the deployment, so that a host cannot feed a new query what it has stored from before.
    for (Program.Input stream : query.manifest().program().streams()) {
      rules.add(
          new Rule(Action.SUBSCRIBE, Filters.fromRequest(stream.filter()), query.deployedAt()));
    }
    rules.add(
        new Rule(
            Action.PUBLISH,
            Filters.fromRequest(query.deployment().outputTopic()),
            query.deployedAt()));
    List<Protection> all = protections.all();
    List<Protection> covering =
        rules.stream().map(rule -> sealing(rule.filter(), all)).distinct().toList();
    return Refusal.unlessMalformed(
        "The query cannot have a grant",
        () ->
            SignedGrant.sign(
                    keys.grantKeys().signer(),
                    new Grant(
                        QueryPrincipal.of(query.name()),
                        broker.audience(),
                        query.deployment().taKey(),
                        now,
                        now.plus(lifetime),
                        broker.relay(),
                        new Policy(rules, List.of(), covering)))
                .toByteArray());
  }

  private static Protection sealing(TopicFilter filter, List<Protection> all) {
    return QuerySeals.sealOf(filter, all)
        .orElseThrow(
            () ->
                Refusal.conflict(
                    "A query reads and writes only sealed topics, and no sealed filter covers '"
                        + Printable.of(filter.toString())
                        + "'."));
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Service;

/** Turns rules, memberships and attributes into what a client may do. It writes nothing. */
@Service
public class Evaluator {
  private final RuleStore rules;
  private final DirectoryStore directory;
  private final AttributeStore attributes;
  private final HeldRuleStore records;
  private final TokenLifetime lifetime;

  Evaluator(
      RuleStore rules,
      DirectoryStore directory,
      AttributeStore attributes,
      HeldRuleStore records,
      Settings settings) {
    this.rules = rules;
    this.directory = directory;
    this.attributes = attributes;
    this.records = records;
    lifetime = new TokenLifetime(settings.tokenLifetime());
  }

  /** Belongs inside {@link Ledger#commit}, so that it never sees half of a change. */
  public Entitlement evaluate(String client, List<Protection> protections, Instant now) {
    return evaluate(
        client,
        attributes.of(client),
        rules.reaching(client),
        records.of(client),
        records.topicStartsOf(client),
        protections,
        now);
  }

  /** As {@link #evaluate}, for one of {@link Batches}, in its order. */
  Map<String, Entitlement> evaluateEach(
      List<String> clients, List<Protection> protections, Instant now) {
    var values = attributes.ofEach(clients);
    var holders = directory.holdersOfEach(clients);
    var own = rules.ownedByEach(clients);
    var recorded = records.ofEach(clients);
    var starts = records.topicStartsOfEach(clients);
    HolderRules given = new HolderRules(rules, directory);
    Map<String, Entitlement> all = new LinkedHashMap<>();
    for (String client : clients) {
      all.put(
          client,
          evaluate(
              client,
              values.getOrDefault(client, Map.of()),
              given.reaching(
                  holders.getOrDefault(client, List.of()), own.getOrDefault(client, List.of())),
              recorded.getOrDefault(client, List.of()),
              new TopicStarts(starts.getOrDefault(client, List.of())),
              protections,
              now));
    }
    return all;
  }

  /** For a client that is not stored yet, and so has held nothing before. */
  Entitlement evaluateNew(
      String client,
      Map<String, String> values,
      List<StoredRule> reaching,
      List<Protection> protections,
      Instant now) {
    return evaluate(client, values, reaching, List.of(), TopicStarts.NONE, protections, now);
  }

  private Entitlement evaluate(
      String client,
      Map<String, String> values,
      List<StoredRule> reaching,
      List<HeldRule> recorded,
      TopicStarts recordedStarts,
      List<Protection> protections,
      Instant now) {
    List<Entitlement.Applied> inForce = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    for (StoredRule rule : reaching) {
      RuleTerms terms = rule.terms();
      if (!terms.isLiveAt(now)) {
        continue;
      }
      List<String> lacks = terms.filter().missingFrom(values);
      missing.addAll(lacks);
      // Without its attribute an allow rule grants nothing, and a deny rule denies every value.
      if (lacks.isEmpty() || terms.effect() == Effect.DENY) {
        TopicFilter filter = terms.filter().fill(client, values);
        inForce.add(
            new Entitlement.Applied(
                rule,
                new HeldRule(
                    terms.effect(),
                    terms.action(),
                    filter,
                    Instant.EPOCH,
                    terms.expiresAt(),
                    terms.limits())));
      }
    }
    StartTimes starts =
        new StartTimes(
            recorded,
            recordedStarts,
            inForce.stream().map(Entitlement.Applied::held).toList(),
            now);
    return new Entitlement(
        inForce.stream().map(each -> withStart(each, starts)).toList(),
        missing.stream().distinct().sorted().toList(),
        protections,
        starts,
        lifetime,
        now);
  }

  /** Returns the rules of a token issued now, without protections. */
  public Policy policyOf(String client, Instant now) {
    return evaluate(client, List.of(), now).granted().policy();
  }

  /** Returns what the feed says of a client. Belongs inside {@link Ledger#commit}. */
  public ClientAuthorization authorization(Client client, Instant now) {
    // The record is of the client's last change, and a retired client has no more. It keeps the
    // allow
    // rules that have expired since, from which a broker that was away learns that a right ran out.
    List<HeldRule> held =
        client.revoked() && !client.retired() ? List.of() : records.of(client.name());
    Instant asOf = client.retiredAt().orElse(now);
    return new ClientAuthorization(
        client.name(),
        client.revision(),
        client.revoked(),
        client.retired(),
        client.tokensFrom(),
        client.retainedFrom(),
        HeldRule.only(Effect.ALLOW, held).stream()
            .map(rule -> new ClientAuthorization.Right(rule.toRule(), rule.expiresAt()))
            .toList(),
        HeldRule.only(Effect.DENY, held).stream()
            .filter(rule -> asOf.isBefore(rule.end()))
            .map(HeldRule::toRule)
            .toList());
  }

  private static Entitlement.Applied withStart(Entitlement.Applied rule, StartTimes starts) {
    HeldRule held = rule.held();
    return held.effect() == Effect.DENY
        ? rule
        : new Entitlement.Applied(rule.source(), held.startingAt(starts.of(held)));
  }
}

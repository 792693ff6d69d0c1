package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Effect;
import dev.propolis.adminapi.internal.PolicyApi.Reason;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.stereotype.Service;

/** Says what a token issued now would let a client do, and why. */
@Service
public class Explainer {

  /**
   * A decision with its grounds.
   *
   * @param decidedBy every rule that would decide so by itself
   * @param exceptions the deny rules that take a part out of an allowed subscription
   */
  public record Explanation(
      Reason reason,
      List<Entitlement.Applied> decidedBy,
      List<Entitlement.Applied> exceptions,
      List<String> missingAttributes,
      ProtectionLevel level) {}

  private final ClientStore clients;
  private final DirectoryStore directory;
  private final ProtectionStore protections;
  private final Evaluator evaluator;
  private final Ledger ledger;

  Explainer(
      ClientStore clients,
      DirectoryStore directory,
      ProtectionStore protections,
      Evaluator evaluator,
      Ledger ledger) {
    this.clients = clients;
    this.directory = directory;
    this.protections = protections;
    this.evaluator = evaluator;
    this.ledger = ledger;
  }

  public Explanation explain(String client, Attempt attempt) {
    return ledger.commit(now -> decide(client, attempt, now));
  }

  private Explanation decide(String client, Attempt attempt, Instant now) {
    directory.require(Subject.client(client));
    Action action = attempt.action();
    TopicFilter topics = attempt.topics();
    List<Protection> levels = protections.all();
    ProtectionLevel level =
        levels.stream()
            .filter(each -> each.filter().overlaps(topics))
            .map(Protection::level)
            .max(Comparator.naturalOrder())
            .orElse(ProtectionLevel.PLAIN);
    Client registered = clients.find(client).orElseThrow();
    if (registered.revoked()) {
      return new Explanation(
          registered.retired() ? Reason.RETIRED : Reason.REVOKED,
          List.of(),
          List.of(),
          List.of(),
          level);
    }
    if (registered.suspended()) {
      return new Explanation(Reason.SUSPENDED, List.of(), List.of(), List.of(), level);
    }
    Entitlement entitlement = evaluator.evaluate(client, levels, now);
    List<String> missing = entitlement.missingAttributes();
    List<Entitlement.Applied> covering =
        select(entitlement, Effect.ALLOW, rule -> rule.covers(action, topics));
    List<Entitlement.Applied> allows =
        covering.stream().filter(each -> attempt.beyond(each.held().limits()).isEmpty()).toList();
    List<Entitlement.Applied> overlapping =
        select(entitlement, Effect.DENY, rule -> rule.overlaps(action, topics));

    // The verdict is the broker's own check of the token's policy. The rules only account for it.
    if (attempt.isAllowedBy(entitlement.granted().policy())) {
      List<Entitlement.Applied> deciding =
          action == Action.SUBSCRIBE ? startingAt(entitlement.readsSince(topics), allows) : allows;
      return new Explanation(Reason.ALLOW_RULE, deciding, overlapping, missing, level);
    }
    boolean shared =
        attempt instanceof Attempt.Subscribe subscribe
            && subscribe.subscription().shareGroup().isPresent();
    List<Entitlement.Applied> denies =
        shared && !covering.isEmpty()
            ? overlapping
            : select(entitlement, Effect.DENY, rule -> rule.covers(action, topics));
    if (!denies.isEmpty()) {
      return new Explanation(Reason.DENY_RULE, denies, List.of(), missing, level);
    }
    if (!allows.isEmpty()) {
      return new Explanation(Reason.EXPIRING_RULE, allows, List.of(), missing, level);
    }
    return new Explanation(
        covering.isEmpty() ? Reason.NO_RULE : Reason.LIMIT, covering, List.of(), missing, level);
  }

  /** The reader may have held these topics for longer than the whole of any rule. */
  private static List<Entitlement.Applied> startingAt(
      Instant start, List<Entitlement.Applied> rules) {
    return rules.stream()
        .map(each -> new Entitlement.Applied(each.source(), each.held().startingAt(start)))
        .toList();
  }

  private static List<Entitlement.Applied> select(
      Entitlement entitlement, Effect effect, Predicate<HeldRule> test) {
    return entitlement.applied().stream()
        .filter(each -> each.held().effect() == effect && test.test(each.held()))
        .toList();
  }
}

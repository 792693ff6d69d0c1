package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.TopicApi.ProtectedFilter;
import dev.propolis.adminapi.internal.TopicApi.ProtectionChange;
import dev.propolis.adminapi.internal.TopicApi.Warnings;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Changes the protection levels of topics. */
@Service
public class Protections {

  private final ProtectionStore store;
  private final TopicSettingsStore topics;
  private final ClientStore clients;
  private final Evaluator evaluator;
  private final PolicySize size;
  private final SealedTopicUsers queries;
  private final Ledger ledger;
  private final AuditLog audit;

  Protections(
      ProtectionStore store,
      TopicSettingsStore topics,
      ClientStore clients,
      Evaluator evaluator,
      PolicySize size,
      SealedTopicUsers queries,
      Ledger ledger,
      AuditLog audit) {
    this.store = store;
    this.topics = topics;
    this.clients = clients;
    this.evaluator = evaluator;
    this.size = size;
    this.queries = queries;
    this.ledger = ledger;
    this.audit = audit;
  }

  /** Replaces the filter's own level in one step, so that its topics are never plain in between. */
  public ProtectionChange set(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    return ledger.commit(now -> apply(filter, level, unsigned, now));
  }

  private ProtectionChange apply(
      TopicFilter filter, ProtectionLevel level, boolean unsigned, Instant now) {
    List<Protection> before = store.all();
    List<Protection> overlapping =
        before.stream()
            .filter(other -> !other.filter().equals(filter) && other.filter().overlaps(filter))
            .toList();
    write(filter, level, unsigned, now);
    if (level != ProtectionLevel.PLAIN) {
      refuseMixedLevels(filter, level, overlapping);
      refuseOversizedPolicies(List.of(new Protection(filter, level, unsigned)), now);
    }
    return new ProtectionChange(
        new ProtectedFilter(filter.toString(), level, unsigned),
        new Changed(clients.lastExpiry(now)),
        level == ProtectionLevel.PLAIN ? describe(overlapping) : List.of(),
        warnings(filter, before));
  }

  /** The caller must go on to refuse mixed levels and oversized policies. */
  void write(TopicFilter filter, ProtectionLevel level, boolean unsigned, Instant now) {
    topics.protect(filter, level, unsigned, now);
    audit.change(
        "protection_set",
        filter.toString(),
        "Set the filter %s to %s%s"
            .formatted(
                Printable.of(filter.toString()), level.label(), unsigned ? ", unsigned" : ""));
  }

  private Warnings warnings(TopicFilter filter, List<Protection> before) {
    List<Protection> after = store.all();
    return new Warnings(
        e2eStrength(filter, after) < e2eStrength(filter, before),
        Optional.of(queries.stoppedBetween(before, after)).filter(stopped -> !stopped.isEmpty()));
  }

  /** Returns 2 if all of the filter's topics are e2e with signatures, 1 if without, and else 0. */
  private static int e2eStrength(TopicFilter filter, List<Protection> protections) {
    return protections.stream()
        .filter(each -> each.level() == ProtectionLevel.E2E && each.filter().covers(filter))
        .mapToInt(each -> each.unsigned() ? 1 : 2)
        .max()
        .orElse(0);
  }

  static void refuseUnsigned(ProtectionLevel level, boolean unsigned) {
    if (unsigned && level != ProtectionLevel.E2E) {
      throw Refusal.invalidRequest("Only the level e2e has an unsigned form.");
    }
  }

  static List<ProtectedFilter> describe(List<Protection> protections) {
    return protections.stream()
        .map(each -> new ProtectedFilter(each.filter().toString(), each.level(), each.unsigned()))
        .toList();
  }

  static void refuseMixedLevels(
      TopicFilter filter, ProtectionLevel level, List<Protection> overlapping) {
    for (Protection other : overlapping) {
      if (other.level() != level) {
        throw Refusal.conflict(
            "The filter '%s' cannot be %s, since it overlaps '%s', which is %s."
                .formatted(
                    Printable.of(filter.toString()),
                    level.label(),
                    Printable.of(other.filter().toString()),
                    other.level().label()));
      }
    }
  }

  /** Protections ride in tokens and grants, so one more could lock a client out. */
  void refuseOversizedPolicies(List<Protection> added, Instant now) {
    List<Protection> protections = store.all();

    List<String> live =
        clients.page("", Integer.MAX_VALUE).stream()
            .filter(client -> !client.revoked())
            .map(Client::name)
            .toList();
    for (List<String> batch : Batches.of(live)) {
      evaluator
          .evaluateEach(batch, protections, now)
          .forEach(
              (client, entitlement) -> {
                Policy policy = entitlement.largestPolicy();
                if (!Collections.disjoint(policy.protections(), added)) {
                  size.exceededLimit(policy)
                      .ifPresent(
                          limit -> {
                            throw PolicySize.refusal(client, limit);
                          });
                }
              });
    }
  }
}

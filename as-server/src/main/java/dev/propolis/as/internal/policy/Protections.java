package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Changes the protection levels of topics. */
@Service
public class Protections {
  private static final int CLIENTS_AT_A_TIME = 500;

  /**
   * What a change leaves in force.
   *
   * @param olderGrantsExpireAt empty if no token or grant from before the change is live
   * @param stillProtectedBy what keeps topics of a filter from becoming plain
   */
  public record Outcome(Optional<Instant> olderGrantsExpireAt, List<Protection> stillProtectedBy) {}

  private final ProtectionStore store;
  private final TopicSettingsStore topics;
  private final ClientStore clients;
  private final Evaluator evaluator;
  private final PolicySize size;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  Protections(
      ProtectionStore store,
      TopicSettingsStore topics,
      ClientStore clients,
      Evaluator evaluator,
      PolicySize size,
      Ledger ledger,
      Clock clock,
      AuditLog audit) {
    this.store = store;
    this.topics = topics;
    this.clients = clients;
    this.evaluator = evaluator;
    this.size = size;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  /** Replaces the filter's own level in one step, so that its topics are never plain in between. */
  public Outcome set(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    return ledger.commit(() -> apply(filter, level, unsigned));
  }

  private Outcome apply(TopicFilter filter, ProtectionLevel level, boolean unsigned) {
    List<Protection> overlapping =
        store.all().stream()
            .filter(other -> !other.filter().equals(filter) && other.filter().overlaps(filter))
            .toList();
    Instant now = clock.instant();
    topics.protect(filter, level, unsigned, now);
    audit.change(
        "protection_set",
        filter.toString(),
        "Set the filter %s to %s%s"
            .formatted(
                Printable.of(filter.toString()), level.label(), unsigned ? ", unsigned" : ""));
    if (level == ProtectionLevel.PLAIN) {
      return new Outcome(clients.lastExpiry(now), overlapping);
    }
    refuseMixedLevels(filter, level, overlapping);
    refuseOversizedPolicies(new Protection(filter, level, unsigned), now);
    return new Outcome(clients.lastExpiry(now), List.of());
  }

  private static void refuseMixedLevels(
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
  private void refuseOversizedPolicies(Protection added, Instant now) {
    List<Protection> protections = store.all();
    List<Client> page = clients.page("", CLIENTS_AT_A_TIME);
    while (!page.isEmpty()) {
      for (Client client : page) {
        if (client.revoked()) {
          continue;
        }
        Policy policy = evaluator.evaluate(client.name(), protections, now).largestPolicy();
        if (policy.protections().contains(added)) {
          Optional<String> limit = size.exceededLimit(policy);
          if (limit.isPresent()) {
            throw PolicySize.refusal(client.name(), limit.get());
          }
        }
      }
      page = clients.page(page.get(page.size() - 1).name(), CLIENTS_AT_A_TIME);
    }
  }
}

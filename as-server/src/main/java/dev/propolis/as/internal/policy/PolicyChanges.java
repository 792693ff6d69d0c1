package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.stereotype.Service;

/**
 * The one way to change rules, members or attributes, so that no change skips a check or a record.
 */
@Service
public class PolicyChanges {
  /**
   * What a change made.
   *
   * @param olderGrantsExpireAt empty if no token or grant that the change concerns is live
   */
  public record Outcome<T>(T result, Optional<Instant> olderGrantsExpireAt) {
    Changed change() {
      return new Changed(olderGrantsExpireAt);
    }
  }

  private final DirectoryStore directory;
  private final ClientStore clients;
  private final ProtectionStore protections;
  private final HeldRuleStore records;
  private final Evaluator evaluator;
  private final PolicySize size;
  private final Ledger ledger;

  PolicyChanges(
      DirectoryStore directory,
      ClientStore clients,
      ProtectionStore protections,
      HeldRuleStore records,
      Evaluator evaluator,
      PolicySize size,
      Ledger ledger) {
    this.directory = directory;
    this.clients = clients;
    this.protections = protections;
    this.records = records;
    this.evaluator = evaluator;
    this.size = size;
    this.ledger = ledger;
  }

  /** Makes a change that concerns the clients of {@code subject}: for all of them, or for none. */
  <T> Outcome<T> commit(Subject subject, Function<Instant, T> change) {
    return ledger.commit(
        now -> {
          directory.require(subject);
          T result = change.apply(now);
          List<Protection> levels = protections.all();
          for (String client : directory.clientsOf(subject)) {
            if (!clients.find(client).orElseThrow().revoked()) {
              record(client, levels, now);
            }
          }
          // A former member of a role or group can still hold its rules, so every client counts.
          return new Outcome<>(
              result,
              subject.kind() == Subject.Kind.CLIENT
                  ? clients.lastExpiryOf(subject.name(), now)
                  : clients.lastExpiry(now));
        });
  }

  /** Refuses to give anything to a client whose access has ended. Belongs inside the change. */
  void requireActive(Subject subject) {
    if (subject.kind() == Subject.Kind.CLIENT) {
      Optional<Client> ended = clients.find(subject.name()).filter(Client::revoked);
      if (ended.isPresent()) {
        throw Clients.endedForGood(ended.get());
      }
    }
  }

  /** As {@link #recordUnlessTooLarge}, but refuses the change. */
  void record(String client, List<Protection> levels, Instant now) {
    Optional<String> limit = recordUnlessTooLarge(client, levels, now);
    if (limit.isPresent()) {
      throw PolicySize.refusal(client, limit.get());
    }
  }

  /**
   * Records and announces what the client now holds, or returns the limit that its policy exceeds.
   */
  Optional<String> recordUnlessTooLarge(String client, List<Protection> levels, Instant now) {
    Entitlement entitlement = evaluator.evaluate(client, levels, now);
    Optional<String> limit = size.exceededLimit(entitlement);
    if (limit.isEmpty() && !entitlement.held().equals(records.of(client))) {
      records.replace(client, entitlement.held(), entitlement.topicStarts());
      clients.announce(client, now);
    }
    return limit;
  }
}

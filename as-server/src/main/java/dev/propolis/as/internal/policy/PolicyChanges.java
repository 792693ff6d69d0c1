package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.CommonApi.Changed;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Batches;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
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
          record(directory.clientsOf(subject), now);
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

  /** What a client held before a change, and holds after it. */
  record Recorded(String client, List<HeldRule> before, List<HeldRule> after) {}

  /**
   * Records and announces what these clients now hold, unless their access has ended. It refuses a
   * policy that is too large. Returns those for which something has changed.
   */
  List<Recorded> record(List<String> names, Instant now) {
    return record(names, now, PolicySize::refusal);
  }

  /** {@code tooLarge} makes the refusal from a client's name and the limit that it exceeds. */
  List<Recorded> record(
      List<String> names, Instant now, BiFunction<String, String, Refusal> tooLarge) {
    List<Protection> levels = protections.all();
    List<Recorded> recorded = new ArrayList<>();
    for (List<String> batch : Batches.of(names)) {
      Map<String, Entitlement> changed = evaluator.evaluateEach(batch, levels, now);
      clients.findAll(batch).stream()
          .filter(Client::revoked)
          .map(Client::name)
          .forEach(changed::remove);
      changed.forEach(
          (client, entitlement) ->
              size.exceededLimit(entitlement)
                  .ifPresent(
                      limit -> {
                        throw tooLarge.apply(client, limit);
                      }));
      changed.values().removeIf(each -> each.held().equals(each.heldBefore()));
      if (!changed.isEmpty()) {
        List<String> concerned = List.copyOf(changed.keySet());
        records.forget(concerned);
        records.insert(changed);
        clients.announce(concerned, now);
        changed.forEach(
            (client, each) -> recorded.add(new Recorded(client, each.heldBefore(), each.held())));
      }
    }
    return recorded;
  }
}

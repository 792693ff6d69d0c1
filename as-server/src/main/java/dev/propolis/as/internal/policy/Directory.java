package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.store.Ledger;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Changes roles, groups, their members, and clients' attributes. */
@Service
public class Directory {

  private final DirectoryStore store;
  private final AttributeStore attributes;
  private final PolicyChanges changes;
  private final Ledger ledger;
  private final AuditLog audit;

  Directory(
      DirectoryStore store,
      AttributeStore attributes,
      PolicyChanges changes,
      Ledger ledger,
      AuditLog audit) {
    this.store = store;
    this.attributes = attributes;
    this.changes = changes;
    this.ledger = ledger;
    this.audit = audit;
  }

  public void create(Subject holder) {
    ledger.run(
        () -> {
          if (store.exists(holder)) {
            throw Refusal.conflict("The " + holder + " already exists.");
          }
          store.insert(holder);
          audit.change(holder.kind().label() + "_added", holder.name(), "Added the " + holder);
        });
  }

  /** Refuses a role or group that is in use, whose removal could lift deny rules unnoticed. */
  public PolicyChanges.Outcome<?> delete(Subject holder) {
    return commit(
        holder,
        holder.kind().label() + "_removed",
        "Removed the " + holder,
        () -> {
          Optional<Subject> user =
              Stream.concat(store.membersOf(holder).stream(), store.holdersOf(holder).stream())
                  .findFirst();
          if (user.isPresent()) {
            throw Refusal.conflict(
                "The " + holder + " is still in use with the " + user.get() + ".");
          }
          List<String> queries = store.queriesOf(holder);
          if (!queries.isEmpty()) {
            throw Refusal.conflict(
                "The " + holder + " is still in use with the query '" + queries.get(0) + "'.");
          }
          store.delete(holder);
        });
  }

  public PolicyChanges.Outcome<?> addMember(Subject holder, Subject member) {
    return commit(
        concernedBy(holder, member),
        "member_added",
        "Added the " + member + " to the " + holder,
        () -> {
          store.require(holder);
          store.require(member);
          changes.requireActive(member);
          store.addMember(holder, member);
        });
  }

  public PolicyChanges.Outcome<?> removeMember(Subject holder, Subject member) {
    return commit(
        concernedBy(holder, member),
        "member_removed",
        "Removed the " + member + " from the " + holder,
        () -> {
          if (!store.removeMember(holder, member)) {
            throw Refusal.notFound("The " + member + " is not in the " + holder + ".");
          }
        });
  }

  public PolicyChanges.Outcome<?> setAttribute(Subject client, String name, String value) {
    Attributes.checkName(name);
    Attributes.checkValue(value);
    // A value can identify a patient, so the log leaves it out.
    return commit(
        client,
        "attribute_set",
        "Set the attribute " + name + " of the " + client,
        () -> {
          changes.requireActive(client);
          attributes.set(client.name(), name, value);
        });
  }

  public PolicyChanges.Outcome<?> removeAttribute(Subject client, String name) {
    Attributes.checkName(name);
    return commit(
        client,
        "attribute_removed",
        "Removed the attribute " + name + " of the " + client,
        () -> {
          if (!attributes.delete(client.name(), name)) {
            throw Refusal.notFound("The " + client + " has no attribute '" + name + "'.");
          }
        });
  }

  /** A role that joins or leaves a group changes the rights of the group's clients. */
  private static Subject concernedBy(Subject holder, Subject member) {
    return Membership.between(holder, member) == Membership.GROUP_ROLE ? holder : member;
  }

  private PolicyChanges.Outcome<?> commit(
      Subject concerned, String event, String detail, Runnable change) {
    return changes.commit(
        concerned,
        now -> {
          change.run();
          audit.change(event, concerned.name(), detail);
          return concerned;
        });
  }
}

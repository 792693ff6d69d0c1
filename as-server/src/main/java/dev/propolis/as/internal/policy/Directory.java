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
    return commit(holder, () -> drop(holder));
  }

  public PolicyChanges.Outcome<?> addMember(Subject holder, Subject member) {
    return commit(concernedBy(holder, member), () -> join(holder, member));
  }

  public PolicyChanges.Outcome<?> removeMember(Subject holder, Subject member) {
    return commit(concernedBy(holder, member), () -> leave(holder, member));
  }

  public PolicyChanges.Outcome<?> setAttribute(Subject client, String name, String value) {
    Attributes.checkName(name);
    Attributes.checkValue(value);
    return commit(client, () -> set(client, name, value));
  }

  public PolicyChanges.Outcome<?> removeAttribute(Subject client, String name) {
    Attributes.checkName(name);
    return commit(client, () -> unset(client, name));
  }

  // The caller of each step below must go on to record what the clients now hold.

  void drop(Subject holder) {
    Optional<Subject> user =
        Stream.concat(store.membersOf(holder).stream(), store.holdersOf(holder).stream())
            .findFirst();
    if (user.isPresent()) {
      throw Refusal.conflict("The " + holder + " is still in use with the " + user.get() + ".");
    }
    List<String> queries = store.queriesOf(holder);
    if (!queries.isEmpty()) {
      throw Refusal.conflict(
          "The " + holder + " is still in use with the query '" + queries.get(0) + "'.");
    }
    store.delete(holder);
    audit.change(holder.kind().label() + "_removed", holder.name(), "Removed the " + holder);
  }

  void join(Subject holder, Subject member) {
    store.require(holder);
    store.require(member);
    changes.requireActive(member);
    store.addMember(holder, member);
    audit.change(
        "member_added",
        concernedBy(holder, member).name(),
        "Added the " + member + " to the " + holder);
  }

  void leave(Subject holder, Subject member) {
    if (!store.removeMember(holder, member)) {
      throw Refusal.notFound("The " + member + " is not in the " + holder + ".");
    }
    audit.change(
        "member_removed",
        concernedBy(holder, member).name(),
        "Removed the " + member + " from the " + holder);
  }

  void set(Subject client, String name, String value) {
    changes.requireActive(client);
    attributes.set(client.name(), name, value);
    // A value can identify a patient, so the log leaves it out.
    audit.change("attribute_set", client.name(), "Set the attribute " + name + " of the " + client);
  }

  void unset(Subject client, String name) {
    if (!attributes.delete(client.name(), name)) {
      throw Refusal.notFound("The " + client + " has no attribute '" + name + "'.");
    }
    audit.change(
        "attribute_removed", client.name(), "Removed the attribute " + name + " of the " + client);
  }

  /** A role that joins or leaves a group changes the rights of the group's clients. */
  static Subject concernedBy(Subject holder, Subject member) {
    return Membership.between(holder, member) == Membership.GROUP_ROLE ? holder : member;
  }

  private PolicyChanges.Outcome<?> commit(Subject concerned, Runnable change) {
    return changes.commit(
        concerned,
        now -> {
          change.run();

          return concerned;
        });
  }
}

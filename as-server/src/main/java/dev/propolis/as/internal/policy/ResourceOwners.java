package dev.propolis.as.internal.policy;

import static dev.propolis.adminapi.internal.PeopleApi.MAX_SUBTREES;

import dev.propolis.adminapi.internal.PeopleApi.AddedOwner;
import dev.propolis.adminapi.internal.PeopleApi.Owner;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import org.springframework.stereotype.Service;

/** Adds and removes resource owners. */
@Service
public class ResourceOwners {

  private final ResourceOwnerStore store;
  private final Ledger ledger;
  private final AuditLog audit;

  ResourceOwners(ResourceOwnerStore store, Ledger ledger, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.audit = audit;
  }

  public AddedOwner add(String name, List<String> filters) {
    IssuedSecret token = IssuedSecret.generate();
    Authority.ResourceOwner owner =
        new Authority.ResourceOwner(name, subtrees(filters), token.hash());
    ledger.run(
        () -> {
          if (store.find(owner.name()).isPresent()) {
            throw Refusal.conflict("The owner '" + owner.name() + "' already exists.");
          }
          store.insert(owner);
          audit.change(
              "owner_added",
              owner.name(),
              "Added the owner "
                  + owner.name()
                  + " of "
                  + owner.subtrees().stream().map(each -> Printable.of(each.toString())).toList());
        });
    return new AddedOwner(describe(owner), token.forAnswer());
  }

  public void remove(String name) {
    ledger.run(
        () -> {
          if (!store.delete(name)) {
            throw Refusal.notFound("There is no owner '" + Printable.of(name) + "'.");
          }
          audit.change("owner_removed", name, "Removed the owner " + name);
        });
  }

  static Owner describe(Authority.ResourceOwner owner) {
    return new Owner(owner.name(), owner.subtrees().stream().map(TopicFilter::toString).toList());
  }

  private static List<TopicFilter> subtrees(List<String> filters) {
    if (filters.isEmpty() || filters.size() > MAX_SUBTREES) {
      throw Refusal.invalidRequest("An owner has from 1 to " + MAX_SUBTREES + " subtrees.");
    }
    return filters.stream().distinct().map(Filters::fromRequest).toList();
  }
}

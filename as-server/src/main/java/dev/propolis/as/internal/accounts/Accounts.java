package dev.propolis.as.internal.accounts;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.ResourceOwnerStore;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Adds and removes accounts, and checks and changes their passwords. */
@Service
public class Accounts {
  private final AccountStore store;
  private final Passwords passwords;
  private final ResourceOwnerStore owners;
  private final Ledger ledger;
  private final AuditLog audit;

  Accounts(
      AccountStore store,
      Passwords passwords,
      ResourceOwnerStore owners,
      Ledger ledger,
      AuditLog audit) {
    this.store = store;
    this.passwords = passwords;
    this.owners = owners;
    this.ledger = ledger;
    this.audit = audit;
  }

  public List<Account> all() {
    return store.all();
  }

  /** Returns the account's first password. */
  public IssuedSecret add(String name, Optional<String> owner) {
    IssuedSecret password = IssuedSecret.generate();
    Account account = new Account(name, owner, passwords.hash(password.reveal()));
    return ledger.commit(
        () -> {
          if (store.find(name).isPresent()) {
            throw Refusal.conflict("The user '" + name + "' already exists.");
          }
          if (owner.isPresent() && owners.find(owner.get()).isEmpty()) {
            throw Refusal.notFound("There is no owner '" + Printable.of(owner.get()) + "'.");
          }
          store.insert(account);
          audit.change(
              "user_added",
              name,
              "Added the user "
                  + name
                  + owner.map(each -> " for the owner " + each).orElse(" as an administrator"));
          return password;
        });
  }

  public void remove(String name) {
    ledger.run(
        () -> {
          if (!store.delete(name)) {
            throw Refusal.notFound("There is no user '" + Printable.of(name) + "'.");
          }
          audit.change("user_removed", name, "Removed the user " + name);
        });
  }

  /**
   * Refuses if no administrator has an account besides this one, whose holder would be shut out.
   */
  public void requireAnotherAdministrator(String name) {
    if (store.all().stream()
        .noneMatch(other -> other.owner().isEmpty() && !other.name().equals(name))) {
      throw Refusal.conflict(
          "Yours is the only administrator's account. Add another administrator first.");
    }
  }

  /** Removes the account of the administrator who asks. */
  public void removeOwn(String name) {
    ledger.run(
        () -> {
          requireAnotherAdministrator(name);
          remove(name);
        });
  }

  public Optional<Account> byPassword(String name, String password) {
    Optional<Account> account = store.find(name);
    return passwords.matches(account.map(Account::passwordHash), password)
        ? account
        : Optional.empty();
  }

  /**
   * Refuses an account that was removed or changed while its password was being checked. Belongs
   * inside {@link Ledger#commit}.
   */
  public void confirm(Account account) {
    if (!store.find(account.name()).equals(Optional.of(account))) {
      throw Refusal.forbidden("The account has just been changed or removed.");
    }
  }

  /** Ends all of the account's sessions, and returns it as it now is. */
  public Account changePassword(Account account, String password) {
    Passwords.checkStrength(password);
    Account changed = new Account(account.name(), account.owner(), passwords.hash(password));
    return ledger.commit(
        () -> {
          confirm(account);
          store.delete(account.name());
          store.insert(changed);
          audit.change(
              "password_changed",
              account.name(),
              "Changed the password of the user " + account.name());
          return changed;
        });
  }
}

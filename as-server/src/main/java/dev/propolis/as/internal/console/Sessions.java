package dev.propolis.as.internal.console;

import dev.propolis.as.internal.accounts.Account;
import dev.propolis.as.internal.accounts.Accounts;
import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.policy.Authority;
import dev.propolis.as.internal.policy.ResourceOwnerStore;
import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Ledger;
import jakarta.annotation.PostConstruct;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.stereotype.Service;

/** Begins and ends sessions, and says what one may do now. */
@Service
@WhenConsoleIsOn
record Sessions(
    SessionStore store,
    Accounts accounts,
    ResourceOwnerStore owners,
    ConsoleSettings settings,
    Ledger ledger,
    AuditLog audit,
    Clock clock) {
  private static final Duration TOUCH_INTERVAL = Duration.ofMinutes(1);

  /**
   * A request can wait long for the ledger. Whoever is removed meanwhile must change nothing, and
   * least of all add another account.
   */
  @PostConstruct
  void guardChanges() {
    ledger.beforeChanges(() -> SessionFilter.person().ifPresent(this::confirm));
  }

  /** Returns the value of the new session's cookie. */
  IssuedSecret begin(Account account, String address, Optional<String> notice) {
    return begin(
        address,
        secret -> {
          accounts.confirm(account);
          return new Session(
              secret,
              "the user " + account.name(),
              account.name(),
              Optional.of(account.name()),
              Optional.empty(),
              List.of(),
              account.owner(),
              clock.instant(),
              notice);
        });
  }

  /** Refuses a person whose groups give no role. */
  IssuedSecret begin(OidcProvider.Identity identity, String address) {
    String person = "the OIDC user " + identity.name() + " (" + identity.subject() + ")";
    List<String> groups = mapping().mapped(identity.groups().names());
    return begin(
        address,
        secret -> {
          Optional<String> owner = Optional.empty();
          if (!mapping().isAdministrator(groups)) {
            owner = existingOwners(groups).stream().findFirst();
            if (owner.isEmpty()) {
              throw noRole(identity, person, address);
            }
          }
          return new Session(
              secret,
              person,
              identity.name(),
              Optional.empty(),
              issuer(),
              groups,
              owner,
              clock.instant(),
              Optional.empty());
        });
  }

  private Refusal noRole(OidcProvider.Identity identity, String person, String address) {
    Optional<String> cause = identity.groups().whyNoRole(mapping());
    Map<String, String> details = new HashMap<>(Map.of("person", person, "address", address));
    cause.ifPresent(known -> details.put("cause", known));
    audit.refusal("login_refused", "no_role", details);
    return Refusal.forbidden(
        "You have logged in as "
            + identity.name()
            + ", but none of your groups has a role here."
            + cause.map(known -> " " + known).orElse(""));
  }

  private IssuedSecret begin(String address, Function<SecretHash, Session> admit) {
    IssuedSecret cookie = IssuedSecret.generate();
    // The browser is about to lose this session's cookie, and so could never log it out.
    Optional<Person> replaced = SessionFilter.person();
    // The new session rests on its own proof; a change of password has just ended the old one.
    SecurityContextHolder.clearContext();
    Session session =
        ledger.commit(
            () -> {
              Session admitted = admit.apply(cookie.hash());
              replaced.ifPresent(person -> store.delete(person.session().secret()));
              store.insert(admitted);
              return admitted;
            });
    audit.decision(
        "login",
        Map.of(
            "person",
            session.person(),
            "address",
            address,
            "role",
            session.owner().map(owner -> "owner " + owner).orElse("administrator")));
    return cookie;
  }

  /** Returns whose the cookie is. A notice is handed out once. */
  Optional<Person> resume(String cookie) {
    Instant now = clock.instant();
    Optional<Session> found =
        store.findLive(SecretHash.of(cookie), now).filter(this::isStillAllowed);
    found
        .filter(
            session ->
                session.notice().isPresent() || session.usedAt().plus(TOUCH_INTERVAL).isBefore(now))
        .ifPresent(session -> store.touch(session.secret(), now, Optional.empty()));
    return found.flatMap(this::person);
  }

  void leaveNotice(Person person, String notice) {
    store.touch(person.session().secret(), clock.instant(), Optional.of(notice));
  }

  void actAs(Person person, String owner) {
    if (!person.otherOwners().contains(owner)) {
      throw Refusal.forbidden("None of your groups is mapped to that owner.");
    }
    store.setOwner(person.session().secret(), owner);
  }

  void end(Person person) {
    ledger.run(() -> store.delete(person.session().secret()));
    audit.decision("logout", Map.of("person", person.session().person()));
  }

  private void confirm(Person person) {
    if (store.findLive(person.session().secret(), clock.instant()).isEmpty()) {
      throw Refusal.forbidden("Your session has ended. Nothing was changed.");
    }
  }

  /** The settings may have changed since the login. */
  private boolean isStillAllowed(Session session) {
    if (session.account().isPresent()) {
      return settings.localLogin();
    }
    if (!session.issuer().equals(issuer())) {
      return false;
    }
    return session
        .owner()
        .map(mapping().owners(session.groups())::contains)
        .orElseGet(() -> mapping().isAdministrator(session.groups()));
  }

  private Optional<Person> person(Session session) {
    if (session.owner().isEmpty()) {
      return Optional.of(new Person(session, new Authority.Administrator(), List.of()));
    }
    String name = session.owner().get();
    List<String> others =
        existingOwners(session.groups()).stream().filter(other -> !other.equals(name)).toList();
    return owners.find(name).map(owner -> new Person(session, owner, others));
  }

  private List<String> existingOwners(List<String> groups) {
    return mapping().owners(groups).stream().filter(name -> owners.find(name).isPresent()).toList();
  }

  private Optional<String> issuer() {
    return settings.oidc().map(oidc -> oidc.issuer().getValue());
  }

  private GroupMapping mapping() {
    return settings.oidc().map(OidcSettings::mapping).orElse(GroupMapping.NONE);
  }
}

package dev.propolis.as.internal.credentials;

import dev.propolis.as.internal.audit.AuditLog;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.as.internal.store.Ledger;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Service;

/** Checks clients' secrets, and lets a client change its own. */
@Service
public class ClientLogins {

  private final CredentialStore store;
  private final Ledger ledger;
  private final Clock clock;
  private final AuditLog audit;

  ClientLogins(CredentialStore store, Ledger ledger, Clock clock, AuditLog audit) {
    this.store = store;
    this.ledger = ledger;
    this.clock = clock;
    this.audit = audit;
  }

  /** Refuses the right secret, and only that, with the news that it has expired. */
  public Optional<ClientLogin> bySecret(String name, String secret) {
    CredentialStore.Stored stored = store.of(name);
    boolean isCurrent = matches(stored.secret(), secret);
    boolean isNext = matches(stored.next(), secret);
    if (!isCurrent && !isNext) {
      return Optional.empty();
    }
    (isCurrent ? stored.secret() : stored.next())
        .flatMap(CredentialStore.StoredSecret::expiresAt)
        .ifPresent(this::refuseIfPassed);
    if (isNext && ledger.commit(() -> promote(name, secret))) {
      audit.decision("secret_changed", Map.of("actor", name));
    }
    return Optional.of(new ClientLogin.BySecret(name, SecretHash.of(secret)));
  }

  /**
   * Refuses a login that a revocation, a suspension, a reset or its expiry has overtaken. A caller
   * can delay its body, and so this moment, at will. Belongs inside {@link Ledger#commit}.
   *
   * @return when the login's secret expires, if it does
   */
  public Optional<Instant> confirm(ClientLogin login) {
    Optional<Instant> expiry = confirmCredentials(login);
    unlessSuspended(login);
    return expiry;
  }

  /**
   * Refuses with 403: at a 401 a client gives up, and this one is to keep asking until it is
   * resumed.
   */
  public ClientLogin unlessSuspended(ClientLogin login) {
    if (store.isSuspended(login.name())) {
      throw Refusal.forbidden("The client is suspended.");
    }
    return login;
  }

  private Optional<Instant> confirmCredentials(ClientLogin login) {
    CredentialStore.Stored stored = store.of(login.getName());
    if (login instanceof ClientLogin.BySecret bySecret) {
      Optional<Instant> expiry =
          stored
              .secret()
              .filter(secret -> secret.hash().matches(bySecret.secret()))
              .orElseThrow(Refusal::invalidClient)
              .expiresAt();
      expiry.ifPresent(this::refuseIfPassed);
      return expiry;
    }
    if (login instanceof ClientLogin.ByKey byKey && stored.key().equals(Optional.of(byKey.key()))) {
      return Optional.empty();
    }
    throw Refusal.invalidClient();
  }

  /**
   * The old secret works until the new one is used, so a client that fails to save it can ask
   * again.
   */
  ClientSecret renewSecret(ClientLogin login) {
    ClientSecret secret =
        ledger.commit(
            now -> {
              confirm(login);
              return store.addNextSecret(login.getName(), now);
            });
    audit.decision("secret_issued", Map.of("actor", login.getName()));
    return secret;
  }

  private boolean promote(String name, String secret) {
    // Another request may have promoted or replaced it meanwhile.
    boolean isStillNext = matches(store.of(name).next(), secret);
    if (isStillNext) {
      store.promoteNextSecret(name);
    }
    return isStillNext;
  }

  private void refuseIfPassed(Instant expiry) {
    if (!clock.instant().isBefore(expiry)) {
      throw Refusal.invalidClient(
          "The secret expired at " + expiry + "; the administrator can reset it.");
    }
  }

  private static boolean matches(Optional<CredentialStore.StoredSecret> stored, String secret) {
    return SecretHash.matches(stored.map(CredentialStore.StoredSecret::hash), secret);
  }
}

package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.credentials.ClientLogins;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.IdentityKey;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.offers.SessionGrantStore;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.policy.Entitlement;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.policy.ProtectionStore;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.GroupCommit;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

/** Decides a token request, and records the decision before anything is handed out. */
@Service
class TokenIssuer {

  private final ClientLogins logins;
  private final ClientStore clients;
  private final AccessTokens tokens;
  private final SessionGrantStore sessions;
  private final BrokerStore brokers;
  private final ProtectionStore protections;
  private final Evaluator evaluator;
  private final KeyRing keys;
  private final IdentityKey identity;
  private final Ledger ledger;
  private final GroupCommit commits;
  private final Settings settings;
  private final Clock clock;

  TokenIssuer(
      ClientLogins logins,
      ClientStore clients,
      AccessTokens tokens,
      SessionGrantStore sessions,
      BrokerStore brokers,
      ProtectionStore protections,
      Evaluator evaluator,
      KeyRing keys,
      IdentityKey identity,
      Ledger ledger,
      GroupCommit commits,
      Settings settings,
      Clock clock) {
    this.logins = logins;
    this.clients = clients;
    this.tokens = tokens;
    this.sessions = sessions;
    this.brokers = brokers;
    this.protections = protections;
    this.evaluator = evaluator;
    this.keys = keys;
    this.identity = identity;
    this.ledger = ledger;
    this.commits = commits;
    this.settings = settings;
    this.clock = clock;
  }

  Credentials issue(TokenRequest request) {
    // A stall can use up a lifetime of seconds. The expiry is on record and cannot be moved, so
    // the request is decided anew.
    return attempt(request)
        .or(() -> attempt(request))
        .orElseThrow(
            () ->
                Refusal.of(
                    HttpStatus.SERVICE_UNAVAILABLE,
                    "temporarily_unavailable",
                    "The server is too slow to issue a token that is still live."));
  }

  private Optional<Credentials> attempt(TokenRequest request) {
    Credentials credentials = commits.commit(() -> decide(request));
    TokenClaims claims = credentials.claims();
    // Clients set their clock by this, so it is read after all the slow work.
    Instant issuedAt = clock.instant();
    if (!issuedAt.isBefore(claims.expiresAt())) {
      return Optional.empty();
    }
    if (request.claimedKey().isEmpty()) {
      return Optional.of(credentials);
    }
    try {
      return Optional.of(
          credentials.with(
              SignedGrant.sign(
                  credentials.grantKeys().signer(),
                  new Grant(
                      claims.subject(),
                      claims.audience(),
                      request.claimedKey().get(),
                      issuedAt,
                      claims.expiresAt(),
                      credentials.broker().relay(),
                      claims.policy()))));
    } catch (FormatException e) {
      throw tooLarge(e);
    }
  }

  private Credentials decide(TokenRequest request) {
    Optional<Instant> secretExpiresAt = logins.confirm(request.login());
    Broker broker = broker(request.audience(), request.client());
    Instant now = clock.instant();
    Entitlement.Granted granted =
        granted(evaluator.evaluate(request.client(), protections.all(), now), request.scope());
    clients.recordIssue(request.client(), granted.expiresAt());
    clients.recordLastToken(
        request.client(), broker.audience(), request.claimedKey().isPresent(), request.sealing());
    // In the token's own commit, so that no change can fall between the two.
    clients.introduceTo(broker.audience(), request.client(), now);
    long revision = ledger.nextRevision(now);
    boolean readsE2e = granted.policy().reaches(Action.SUBSCRIBE, ProtectionLevel.E2E);
    TokenClaims claims =
        new TokenClaims(
            settings.issuer(),
            broker.audience(),
            request.client(),
            identity.tokenId(broker.audience(), request.client(), revision),
            now.truncatedTo(ChronoUnit.SECONDS),
            granted.expiresAt(),
            request.boundTo().orElseGet(() -> new ConfirmationKey.Symmetric(Secret.generate())),
            granted.policy(),
            revision,
            request.cnonce(),
            readsE2e && request.claimedKey().isEmpty(),
            clients.find(request.client()).orElseThrow().replacedAt());
    if (request.session().isPresent() && request.claimedKey().isPresent() && readsE2e) {
      sessions.insert(claims, request.claimedKey().get(), request.session().get());
    }
    try {
      return new Credentials(
          tokens.write(claims, broker, request.opaque(), now),
          claims,
          broker,
          keys.grantKeys(),
          secretExpiresAt,
          Optional.empty());
    } catch (FormatException e) {
      throw tooLarge(e);
    }
  }

  private Broker broker(Optional<String> audience, String client) {
    if (audience.isPresent()) {
      return brokers
          .find(audience.get())
          .orElseThrow(() -> Refusal.invalidRequest("The audience is not a registered broker."));
    }
    return brokers
        .findDefault(client)
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "The audience is needed unless exactly one broker is registered."));
  }

  private static Entitlement.Granted granted(Entitlement entitlement, Optional<List<Rule>> scope) {
    if (scope.isEmpty()) {
      return entitlement.granted();
    }
    Entitlement.Granted granted = entitlement.granted(scope.get());
    if (granted.policy().allowed().isEmpty() && !scope.get().isEmpty()) {
      throw Refusal.badRequest(
          "invalid_scope", "The policy allows nothing of the requested scope.");
    }
    return granted;
  }

  private static Refusal tooLarge(FormatException cause) {
    return Refusal.badRequest(
        "invalid_scope", "The scope is too large: " + cause.getMessage() + ".");
  }
}

package dev.propolis.as.internal.tokens;

import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.Client;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.policy.Entitlement;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.policy.ProtectionStore;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

/** Decides a token request, records the decision, and only then signs it. */
@Service
class TokenIssuer {
  private static final int TOKEN_ID_SIZE = 16;

  private record Decision(
      Broker broker, Policy policy, Instant decidedAt, Instant expiresAt, long revision) {}

  private final ClientStore clients;
  private final BrokerStore brokers;
  private final ProtectionStore protections;
  private final Evaluator evaluator;
  private final KeyRing keys;
  private final Ledger ledger;
  private final Settings settings;
  private final Clock clock;

  TokenIssuer(
      ClientStore clients,
      BrokerStore brokers,
      ProtectionStore protections,
      Evaluator evaluator,
      KeyRing keys,
      Ledger ledger,
      Settings settings,
      Clock clock) {
    this.clients = clients;
    this.brokers = brokers;
    this.protections = protections;
    this.evaluator = evaluator;
    this.keys = keys;
    this.ledger = ledger;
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
    Decision decision = ledger.commit(() -> decide(request));
    try {
      TokenClaims claims = claims(request, decision);
      String token = keys.tokenSigner().sign(claims, decision.broker().tokenKey());
      CertifiedSigner signer = keys.grantSigner();
      // Clients set their clock by this, so it is read after all the slow work.
      Instant issuedAt = clock.instant();
      if (!issuedAt.isBefore(decision.expiresAt())) {
        return Optional.empty();
      }
      Optional<SignedGrant> grant = Optional.empty();
      if (request.claimedKey().isPresent()) {
        Broker broker = decision.broker();
        grant =
            Optional.of(
                SignedGrant.sign(
                    signer,
                    new Grant(
                        request.client(),
                        broker.audience(),
                        request.claimedKey().get(),
                        issuedAt,
                        decision.expiresAt(),
                        broker.relay(),
                        decision.policy())));
      }
      return Optional.of(new Credentials(token, claims, grant));
    } catch (FormatException e) {
      throw Refusal.badRequest("invalid_scope", "The scope is too large: " + e.getMessage() + ".");
    }
  }

  private Decision decide(TokenRequest request) {
    // The client may have been revoked since this request was authenticated.
    Client client =
        clients
            .find(request.client())
            .filter(found -> !found.revoked())
            .orElseThrow(Refusal::invalidClient);
    Broker broker = broker(request.audience());
    Instant now = clock.instant();
    Entitlement.Offer offer =
        offer(evaluator.evaluate(client.name(), protections.all(), now), request.scope());
    clients.recordIssue(client.name(), offer.expiresAt());
    return new Decision(
        broker,
        offer.policy(),
        now.truncatedTo(ChronoUnit.SECONDS),
        offer.expiresAt(),
        ledger.nextRevision(now));
  }

  private Broker broker(Optional<String> audience) {
    if (audience.isPresent()) {
      return brokers
          .find(audience.get())
          .orElseThrow(() -> Refusal.invalidRequest("The audience is not a registered broker."));
    }
    return brokers
        .findSole()
        .orElseThrow(
            () ->
                Refusal.invalidRequest(
                    "The audience is needed unless exactly one broker is registered."));
  }

  private static Entitlement.Offer offer(Entitlement entitlement, Optional<List<Rule>> scope) {
    if (scope.isEmpty()) {
      return entitlement.offer();
    }
    Entitlement.Offer offer = entitlement.offer(scope.get());
    if (offer.policy().allowed().isEmpty() && !scope.get().isEmpty()) {
      throw Refusal.badRequest(
          "invalid_scope", "The policy allows nothing of the requested scope.");
    }
    return offer;
  }

  private TokenClaims claims(TokenRequest request, Decision decision) {
    ConfirmationKey confirmation =
        request.bindsClaimedKey()
            ? new ConfirmationKey.Asymmetric(request.claimedKey().orElseThrow())
            : new ConfirmationKey.Symmetric(Secret.generate());
    return new TokenClaims(
        settings.issuer(),
        decision.broker().audience(),
        request.client(),
        Base64Url.encode(Entropy.bytes(TOKEN_ID_SIZE)),
        decision.decidedAt(),
        decision.expiresAt(),
        confirmation,
        decision.policy(),
        decision.revision(),
        Optional.empty());
  }
}

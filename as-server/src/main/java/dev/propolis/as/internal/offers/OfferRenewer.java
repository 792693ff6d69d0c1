package dev.propolis.as.internal.offers;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.policy.Entitlement;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Says what the owner of an offer may read now. An offer outlasts its grant only if it is a lasting
 * session's latest, and nothing has revoked it since. Otherwise a broker's host could keep a stolen
 * key alive.
 */
@Service
class OfferRenewer {

  private final SessionGrantStore sessions;
  private final ClientStore clients;
  private final Evaluator evaluator;
  private final KeyRing keys;
  private final Clock clock;

  OfferRenewer(
      SessionGrantStore sessions,
      ClientStore clients,
      Evaluator evaluator,
      KeyRing keys,
      Clock clock) {
    this.sessions = sessions;
    this.clients = clients;
    this.evaluator = evaluator;
    this.keys = keys;
    this.clock = clock;
  }

  /** Checks the signatures, for which other requests need not wait. */
  Optional<VerifiedOffer> verify(Offer offer) {
    VerifyingKey root = keys.grantKeys().root();
    try {
      Grant grant =
          SignedGrant.parse(offer.credential().encoded().toByteArray()).verify(root).get();
      return Optional.of(offer.verify(Judge.ofGrants(root, grant.audience()), clock.instant()));
    } catch (FormatException | NotAuthenticException e) {
      return Optional.empty();
    }
  }

  /**
   * Answers a publisher on the offer's topics, or the offer's owner. Belongs inside {@link
   * Ledger#commit}.
   *
   * @param callersPolicy what a token issued now would let the caller do
   */
  OfferRenewal renew(VerifiedOffer verified, String caller, Policy callersPolicy, Instant now) {
    Offer offer = verified.offer();
    Grant grant = requireNonNull(verified.owner().grant());
    String owner = grant.principal();
    List<TopicFilter> asked =
        offer.filters().stream()
            .filter(filter -> caller.equals(owner) || publishesWithin(callersPolicy, filter))
            .toList();
    if (asked.isEmpty()
        || clients.find(owner).filter(client -> client.state() == ClientState.ACTIVE).isEmpty()) {
      return OfferRenewal.REFUSED;
    }
    Optional<Instant> sessionEnd = sessions.offered(grant, offer);
    OfferRenewal renewal = rightsOf(verified, asked, sessionEnd, now);
    // An honest broker may have lost the later offer, and the subscriber must still get its keys.
    return sessionEnd.isPresent()
        ? renewal
        : sessions
            .successorOf(grant, offer)
            .filter(
                later ->
                    later.filters().stream()
                        .anyMatch(filter -> publishesWithin(callersPolicy, filter)))
            .map(renewal::followedBy)
            .orElse(renewal);
  }

  private OfferRenewal rightsOf(
      VerifiedOffer verified, List<TopicFilter> asked, Optional<Instant> sessionEnd, Instant now) {
    Offer offer = verified.offer();
    Grant grant = requireNonNull(verified.owner().grant());
    String owner = grant.principal();
    Entitlement.Granted current = evaluator.evaluate(owner, List.of(), now).granted();
    Instant until =
        Collections.min(
            List.of(sessionEnd.orElse(grant.expiresAt()), offer.expiresAt(), current.expiresAt()));
    // The grant can be for less than the policy allows, and its key must get no more than that.
    List<TopicFilter> allowed =
        asked.stream()
            .filter(grant.policy()::allowsSubscription)
            .filter(filter -> coversReading(current.policy(), filter))
            .toList();
    if (!now.isBefore(until) || allowed.isEmpty()) {
      return OfferRenewal.REFUSED;
    }
    clients.recordIssue(owner, until);
    // The grant may be one that a restore has made this server forget.
    clients.introduceTo(grant.audience(), owner, now);
    // Without a session's row the grant may be a revoked token's, so it can only be narrowed.
    Stream<Rule> denies =
        Stream.concat(
            current.policy().denied().stream(),
            sessionEnd.isPresent() ? Stream.empty() : grant.policy().denied().stream());
    return new OfferRenewal(
        until,
        allowed,
        denies
            .filter(rule -> rule.action() == Action.SUBSCRIBE)
            .map(Rule::filter)
            .filter(denied -> allowed.stream().anyMatch(denied::overlaps))
            .distinct()
            .toList());
  }

  private static boolean coversReading(Policy policy, TopicFilter filter) {
    return policy.allowed().stream()
        .anyMatch(rule -> rule.action() == Action.SUBSCRIBE && rule.filter().covers(filter));
  }

  private static boolean publishesWithin(Policy policy, TopicFilter filter) {
    return policy.allowed().stream()
        .anyMatch(rule -> rule.action() == Action.PUBLISH && rule.filter().overlaps(filter));
  }
}

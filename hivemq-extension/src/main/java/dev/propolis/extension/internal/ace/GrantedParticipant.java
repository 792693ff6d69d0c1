package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.e2e.Offers;
import dev.propolis.extension.internal.e2e.Participant;
import dev.propolis.extension.internal.e2e.QueuedOffer;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection with a token, in the key exchange of e2e topics. */
final class GrantedParticipant implements Participant {
  private static final Duration MAX_RECORD_DELAY = Duration.ofMinutes(1);

  private final ResourceServer resourceServer;
  private final Supplier<Rights> rights;

  GrantedParticipant(ResourceServer resourceServer, Supplier<Rights> rights) {
    this.resourceServer = resourceServer;
    this.rights = rights;
  }

  /**
   * Throws unless the message has the form of an e2e record. A stock client's plaintext goes no
   * further.
   *
   * @param now null in MQTT 3.1.1, which cannot ask for a record to be sealed again
   */
  static void requireRecord(Message message, Rights rights, @Nullable Instant now)
      throws RefusedException {
    if (message.retain()) {
      throw new RefusedException(Rights.NOT_ON_E2E);
    }
    try {
      E2eRecord record = E2eRecord.parse(message.payload());
      if (!record.provenance().origin().equals(rights.token.subject())) {
        throw RefusedException.notAuthorized(
            RefusalReason.BAD_ENVELOPE, "the envelope names another origin");
      }
      // Sent again as it was, after an outage. Its credential may have ended, and a subscriber that
      // is caught up would drop it.
      Instant sentAt = record.provenance().sentAt();
      if (now != null
          && sentAt.plus(MAX_RECORD_DELAY).isBefore(now)
          && sentAt.isBefore(rights.token.issuedAt())) {
        throw new RefusedException(
            Refusal.Code.IMPLEMENTATION_SPECIFIC_ERROR,
            RefusalReason.STALE_KEY,
            "the record is dated before the token; seal it anew, or upgrade the client");
      }
      if (!record.isSigned() && rights.demandsSignatures(message.topic())) {
        throw new RefusedException(Rights.POLICY_CHANGED);
      }
    } catch (FormatException e) {
      throw RefusedException.malformed(
          RefusalReason.BAD_ENVELOPE, "the topic is e2e: " + e.getMessage() + Refusal.USE_PROXY);
    }
  }

  @Override
  public Credential.Kind kind() {
    return Credential.Kind.GRANT;
  }

  @Override
  public Judge judge() {
    return Judge.ofGrants(
        resourceServer.config().get().rootKey(), resourceServer.config().get().audience());
  }

  @Override
  public QueuedOffer admit(VerifiedOffer verified) throws RefusedException {
    Offer offer = verified.offer();
    Rights current = rights.get();
    TokenClaims token = current.token;
    if (!verified.owner().name().equals(token.subject())) {
      throw RefusedException.notAuthorized(
          RefusalReason.BAD_OFFER, "the offer's grant is another principal's");
    }
    if (!offer.filters().stream().allMatch(token.policy()::allowsSubscription)) {
      throw new RefusedException(Rights.OUT_OF_SCOPE);
    }
    if (!current.holdsUnderAll(policy -> Offers.staysWithin(verified, policy))) {
      throw new RefusedException(Rights.POLICY_CHANGED);
    }
    return new QueuedOffer(offer, token.subject(), token.revision(), token.id());
  }

  @Override
  public boolean isLive() {
    return rights.get().ended(resourceServer.clock().millis()) == null;
  }

  @Override
  public boolean publishesWithin(TopicFilter filter) {
    return rights
        .get()
        .holdsUnderAll(
            policy ->
                policy.allowed().stream()
                    .anyMatch(
                        rule -> rule.action() == Action.PUBLISH && rule.filter().overlaps(filter)));
  }

  @Override
  public void requirePublisher(String topic) throws RefusedException {
    Rights current = rights.get();
    if (!current.token.policy().allows(Action.PUBLISH, topic)
        || current.levelOf(topic) != ProtectionLevel.E2E) {
      throw new RefusedException(Rights.OUT_OF_SCOPE);
    }
    if (!current.holdsUnderAll(policy -> policy.allows(Action.PUBLISH, topic))) {
      throw new RefusedException(Rights.POLICY_CHANGED);
    }
  }
}

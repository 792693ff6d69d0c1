package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.feed.Author;
import dev.propolis.extension.internal.feed.FeedState;
import dev.propolis.extension.internal.tokens.Tokens;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a connection may do: its token, less what the feed has taken away since. */
final class Rights {
  static final Refusal OUT_OF_SCOPE =
      Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE, "the token's scope does not cover the topic");
  static final Refusal POLICY_CHANGED =
      Refusal.notAuthorized(
          RefusalReason.POLICY_CHANGED, "the policy has changed since the token was issued");

  static final Refusal NOT_ON_E2E =
      Refusal.notAuthorized(
          RefusalReason.PROTECTED_TOPIC,
          "an e2e topic has no retained messages and no Wills; use a sealed topic");

  final TokenClaims token;
  final String retainedAuthor;
  final String queuedAuthor;
  private final FeedState feed;
  private final @Nullable Refusal revoked;
  private final @Nullable Policy narrower;
  private final List<Protection> newProtections;
  private final long changesAtMillis;

  Rights(VerifiedToken verified, FeedState feed, Instant now) {
    token = verified.claims();
    this.feed = feed;
    retainedAuthor = Author.of(token, false, feed).encode();
    queuedAuthor = Author.ofQueued(token).encode();
    revoked = feed.refuse(token);
    Optional<ClientAuthorization> authorization =
        feed.authorizationAfter(token.subject(), token.revision());
    narrower = authorization.map(newer -> newer.policyAt(now)).orElse(null);
    changesAtMillis =
        authorization
            .flatMap(newer -> newer.nextChangeAfter(now))
            .map(Instant::toEpochMilli)
            .orElse(Long.MAX_VALUE);
    newProtections =
        feed.revision() > token.revision()
            ? unknownTo(token.policy(), feed.protections())
            : List.of();
  }

  @SuppressWarnings("ReferenceEquality") // It runs for each packet, and neither ever changes.
  boolean isCurrent(VerifiedToken held, FeedState latest, long nowMillis) {
    return token == held.claims() && feed == latest && nowMillis < changesAtMillis;
  }

  /** Returns when a right in the feed next runs out, or {@code Long.MAX_VALUE}. */
  long changesAtMillis() {
    return changesAtMillis;
  }

  @Nullable Refusal revoked() {
    return revoked;
  }

  /** Returns why the token is good for nothing, or null. */
  @Nullable Refusal ended(long nowMillis) {
    return revoked == null && nowMillis >= token.expiresAt().toEpochMilli()
        ? Tokens.EXPIRED
        : revoked;
  }

  @Nullable Refusal refusePublish(Message message) {
    String topic = message.topic();
    Policy policy = token.policy();
    if (!policy.allowsPublish(topic, message.qos(), message.retain())) {
      return policy.allows(Action.PUBLISH, topic)
          ? Refusal.notAuthorized(
              RefusalReason.OVER_LIMIT, "no rule for the topic permits this QoS and retain flag")
          : OUT_OF_SCOPE;
    }
    boolean changed =
        (narrower != null && !narrower.allowsPublish(topic, message.qos(), message.retain()))
            || (!newProtections.isEmpty() && levelOf(topic) != policy.levelOf(topic));
    return changed ? POLICY_CHANGED : null;
  }

  @Nullable Refusal refuse(Subscription subscription) {
    // No rule speaks of these. The key exchange has checked them.
    if (ControlTopics.isControl(subscription.filter().toString())) {
      return null;
    }
    Policy policy = token.policy();
    if (!policy.allowsSubscription(subscription.filter())) {
      return Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE, "the token's scope does not cover the filter");
    }
    if (subscription.shareGroup().isPresent()
        && !policy.allowsSharedSubscription(subscription.filter())) {
      return Subscriptions.WOULD_SKIP;
    }
    if (!policy.allowsSubscription(subscription)) {
      return Refusal.notAuthorized(
          RefusalReason.OVER_LIMIT, "no rule for the filter permits this QoS and share group");
    }
    return narrower == null || narrower.allowsSubscription(subscription) ? null : POLICY_CHANGED;
  }

  /** Checks a new subscription: one that could only ever stay silent is not granted either. */
  void require(Subscription subscription, boolean hasSentHello) throws RefusedException {
    RefusedException.raise(refuse(subscription));
    TopicFilter filter = subscription.filter();
    boolean shared = subscription.shareGroup().isPresent();
    for (Protection added : newProtections) {
      if (added.filter().covers(filter) || (shared && added.filter().overlaps(filter))) {
        throw new RefusedException(POLICY_CHANGED);
      }
    }
    if (!hasSentHello) {
      requireReadableWithout(
          ProtectionLevel.SEALED,
          subscription,
          "these topics are sealed, and the connection has sent no hello");
    }
  }

  /** Checks a subscription of a client that cannot open the messages of one level. */
  void requireReadableWithout(ProtectionLevel level, Subscription subscription, String cause)
      throws RefusedException {
    TopicFilter filter = subscription.filter();
    if (subscription.shareGroup().isPresent() && token.policy().touches(filter, level)) {
      throw RefusedException.notAuthorized(
          Subscriptions.WOULD_SKIP.reason(), Subscriptions.WOULD_SKIP.cause() + Refusal.USE_PROXY);
    }
    for (Protection protection : token.policy().protections()) {
      if (protection.level() == level && protection.filter().covers(filter)) {
        throw RefusedException.notAuthorized(
            RefusalReason.PROTECTED_TOPIC, cause + Refusal.USE_PROXY);
      }
    }
  }

  /** Whether a deny rule takes the topic out of a wider subscription. */
  boolean deniesDelivery(String topic) {
    return token.policy().denies(Action.SUBSCRIBE, topic)
        || (narrower != null && narrower.denies(Action.SUBSCRIBE, topic));
  }

  @Nullable Refusal refuseDelivery(String topic) {
    if (!token.policy().allows(Action.SUBSCRIBE, topic)) {
      return OUT_OF_SCOPE;
    }
    return narrower == null || narrower.allows(Action.SUBSCRIBE, topic) ? null : POLICY_CHANGED;
  }

  ProtectionLevel levelOf(String topic) {
    ProtectionLevel known = token.policy().levelOf(topic);
    ProtectionLevel added = Policy.levelOf(topic, newProtections);
    return added.compareTo(known) > 0 ? added : known;
  }

  boolean demandsSignatures(String topic) {
    return token.policy().demandsSignatures(topic)
        || Policy.demandsSignatures(topic, newProtections);
  }

  /** Whether something holds under the token's rules, and under the feed's if those are newer. */
  boolean holdsUnderAll(Predicate<Policy> test) {
    return test.test(token.policy()) && (narrower == null || test.test(narrower));
  }

  /** Returns the protections on the token's topics that are newer than it, and than its grant. */
  List<Protection> newProtections() {
    return newProtections;
  }

  /** Whether the feed takes nothing from the token. */
  boolean isWhole() {
    return narrower == null && newProtections.isEmpty();
  }

  private static List<Protection> unknownTo(Policy policy, List<Protection> protections) {
    return protections.stream()
        .filter(
            each ->
                policy.allowed().stream().anyMatch(rule -> rule.filter().overlaps(each.filter())))
        .filter(
            each ->
                policy.protections().stream()
                    .noneMatch(
                        known ->
                            known.level() == each.level()
                                && (each.unsigned() || !known.unsigned())
                                && known.filter().covers(each.filter())))
        .toList();
  }
}

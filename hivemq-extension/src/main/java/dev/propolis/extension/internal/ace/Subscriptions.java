package dev.propolis.extension.internal.ace;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hivemq.extension.sdk.api.services.Services;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A session's subscriptions, which outlive the rights that they were made under. */
final class Subscriptions {
  /** Messages that no member may have would fill the group's queue. */
  static final Refusal WOULD_SKIP =
      Refusal.notAuthorized(
          RefusalReason.OUT_OF_SCOPE,
          "a member of a share group must be able to read every topic of its filter");

  private Subscriptions() {}

  static CompletableFuture<List<PacketGuard.Requested>> of(String clientId) {
    return Services.subscriptionStore()
        .getSubscriptions(clientId)
        .thenApply(
            stored ->
                stored.stream()
                    .map(
                        each ->
                            new PacketGuard.Requested(
                                each.getTopicFilter(),
                                each.getQos().getQosNumber(),
                                each.getRetainAsPublished()))
                    .toList());
  }

  static CompletableFuture<Void> remove(String clientId, List<PacketGuard.Requested> stale) {
    return stale.isEmpty()
        ? completedFuture(null)
        : Services.subscriptionStore()
            .removeSubscriptions(
                clientId,
                stale.stream().map(PacketGuard.Requested::filter).collect(Collectors.toSet()));
  }

  /** Returns the subscription, unless nobody may have it. */
  static Subscription parse(PacketGuard.Requested requested) throws RefusedException {
    try {
      Subscription subscription = Subscription.of(requested.filter(), requested.qos());
      if (subscription.filter().toString().equals(Uploads.TOPIC)) {
        throw RefusedException.notAuthorized(
            RefusalReason.OUT_OF_SCOPE, Uploads.TOPIC + " is for publishing only");
      }
      if (subscription.shareGroup().isPresent()
          && ControlTopics.isControl(subscription.filter().toString())) {
        throw RefusedException.notAuthorized(
            RefusalReason.OUT_OF_SCOPE,
            "the topics under " + ControlTopics.PREFIX + " cannot be shared");
      }
      return subscription;
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.OUT_OF_SCOPE, e.getMessage());
    }
  }
}

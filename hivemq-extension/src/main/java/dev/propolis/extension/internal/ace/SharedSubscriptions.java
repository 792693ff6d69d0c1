package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.subscription.SubscriptionStore;
import com.hivemq.extension.sdk.api.services.subscription.TopicSubscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A message that is skipped for one member of a share group is lost to all of them, and a delivery
 * does not show that it is shared. So a client leaves such groups before its new rights apply.
 */
final class SharedSubscriptions {
  private SharedSubscriptions() {}

  /** Removes the session's shared subscriptions that {@code refused} picks. */
  static CompletableFuture<Void> leave(String clientId, Predicate<String> refused) {
    SubscriptionStore store = Services.subscriptionStore();
    return store
        .getSubscriptions(clientId)
        .thenCompose(
            subscriptions -> {
              Set<String> stale =
                  subscriptions.stream()
                      .map(TopicSubscription::getTopicFilter)
                      .filter(TopicFilter::isShared)
                      .filter(refused)
                      .collect(Collectors.toSet());
              return stale.isEmpty()
                  ? CompletableFuture.completedFuture(null)
                  : store.removeSubscriptions(clientId, stale);
            });
  }
}

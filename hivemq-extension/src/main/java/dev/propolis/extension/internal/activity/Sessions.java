package dev.propolis.extension.internal.activity;

import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.subscription.TopicSubscription;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What the broker's stores say of a session. */
public interface Sessions {
  /** The filters that its application has subscribed to, in order, and the length of its queue. */
  record State(List<String> subscriptions, int queued) {}

  CompletableFuture<State> read(String clientId);

  static Sessions ofHiveMq(Queues queues) {
    return clientId ->
        Services.subscriptionStore()
            .getSubscriptions(clientId)
            // Before the count, or the thread that writes the queues would do the sorting.
            .thenApply(Sessions::filtersOf)
            .thenCombine(queues.countQueued(clientId), State::new);
  }

  private static List<String> filtersOf(Set<TopicSubscription> subscriptions) {
    return subscriptions.stream()
        .map(TopicSubscription::getTopicFilter)
        .filter(filter -> !ControlTopics.isControl(filter))
        .sorted()
        .toList();
  }
}

package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.PolicyApi.Question;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Limits;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a client might ask of the broker. */
public sealed interface Attempt {
  static Attempt fromRequest(Question request) {
    if (request.retain() && request.action() != Action.PUBLISH) {
      throw Refusal.invalidRequest("Only a publication has the retain flag.");
    }
    try {
      Attempt attempt =
          request.action() == Action.PUBLISH
              ? new Publish(
                  TopicFilter.of(Topics.check(request.topic())), request.qos(), request.retain())
              : new Subscribe(Subscription.of(request.topic(), request.qos()));
      Filters.refuseReserved(attempt.topics().toString());
      return attempt;
    } catch (FormatException e) {
      throw Refusal.invalidRequest("The topic is refused: " + e.getMessage() + ".");
    }
  }

  Action action();

  TopicFilter topics();

  /** Makes the broker's own check. */
  boolean isAllowedBy(Policy policy);

  /** Returns the limits that this goes beyond, by their names in a rule. */
  List<String> beyond(Limits limits);

  /** A PUBLISH to the one topic in {@code topics}. */
  record Publish(TopicFilter topics, int qos, boolean retain) implements Attempt {
    @Override
    public Action action() {
      return Action.PUBLISH;
    }

    @Override
    public boolean isAllowedBy(Policy policy) {
      return policy.allowsPublish(topics.toString(), qos, retain);
    }

    @Override
    public List<String> beyond(Limits limits) {
      List<String> names = new ArrayList<>();
      if (!limits.permitsPublish(qos, /* retained= */ false)) {
        names.add("max_qos");
      }
      if (!limits.permitsPublish(0, retain)) {
        names.add("retain");
      }
      return names;
    }
  }

  /** One filter of a SUBSCRIBE. */
  record Subscribe(Subscription subscription) implements Attempt {
    @Override
    public Action action() {
      return Action.SUBSCRIBE;
    }

    @Override
    public TopicFilter topics() {
      return subscription.filter();
    }

    @Override
    public boolean isAllowedBy(Policy policy) {
      return policy.allowsSubscription(subscription);
    }

    @Override
    public List<String> beyond(Limits limits) {
      List<String> names = new ArrayList<>();
      if (!limits.permits(new Subscription(topics(), Optional.empty(), subscription.qos()))) {
        names.add("max_qos");
      }
      if (!limits.permits(new Subscription(topics(), subscription.shareGroup(), 0))) {
        names.add("share_groups");
      }
      return names;
    }
  }
}

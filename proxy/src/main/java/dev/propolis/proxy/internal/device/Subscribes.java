package dev.propolis.proxy.internal.device;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscription;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAckReasonCode;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.proxy.internal.status.Status;
import dev.propolis.proxy.internal.store.SubscriptionIds;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttTopicSubscription;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletionException;

/**
 * Passes a device's SUBSCRIBE and UNSUBSCRIBE on, filter by filter. Each blocks, so that no later
 * PUBLISH passes it.
 */
record Subscribes(Upstream upstream, Answers answers, Status status) {

  void subscribe(MqttSubscribeMessage packet) throws IOException {
    PacketProperties properties =
        new PacketProperties(packet.idAndPropertiesVariableHeader().properties());
    OptionalInt identifier =
        properties.number(MqttPropertyType.SUBSCRIPTION_IDENTIFIER).stream()
            .mapToInt(id -> (int) id)
            .findFirst();
    if (packet.payload().topicSubscriptions().isEmpty() || identifier.orElse(1) == 0) {
      throw new Refusal(
          Refusal.PROTOCOL_ERROR, "SUBSCRIBE has no filter, or the Subscription Identifier 0");
    }
    Mqtt5UserProperties userProperties = MqttMessages.toMqtt(properties.userProperties());
    List<Integer> codes = new ArrayList<>();
    Refusal refusal = null;
    for (MqttTopicSubscription each : packet.payload().topicSubscriptions()) {
      SubscriptionIds.Undo undo = () -> {};
      try {
        TopicFilter filter = allowedFilterOf(each.topicFilter());
        if (identifier.isPresent()) {
          undo = upstream.subscriptionIds().add(each.topicFilter(), filter, identifier.getAsInt());
        }
        codes.add(
            upstream
                .session()
                .forward(
                    subscriptionOf(each),
                    request ->
                        upstream
                            .broker()
                            .subscribe(
                                request.extend().userProperties(userProperties).build(),
                                identifier))
                .join()
                .getReasonCodes()
                .get(0)
                .getCode());
      } catch (CompletionException | Refusal e) {
        undo.run();
        refusal = refusalOf(e);
        codes.add(refusal.codeIn(Mqtt5SubAckReasonCode::fromCode));
      }
    }
    answers.subAck(packet.variableHeader().messageId(), codes, refusal);
  }

  void unsubscribe(MqttUnsubscribeMessage packet) throws IOException {
    if (packet.payload().topics().isEmpty()) {
      throw new Refusal(Refusal.PROTOCOL_ERROR, "UNSUBSCRIBE has no filter");
    }
    List<Integer> codes = new ArrayList<>();
    for (String filter : packet.payload().topics()) {
      try {
        TopicFilter topics = allowedFilterOf(filter);
        codes.add(upstream.session().unsubscribe(filter).join().getReasonCodes().get(0).getCode());
        upstream.subscriptionIds().remove(filter);
        upstream.queries().onUnsubscribed(topics);
      } catch (CompletionException | Refusal e) {
        codes.add(refusalOf(e).codeIn(Mqtt5UnsubAckReasonCode::fromCode));
      }
    }
    answers.unsubAck(packet.variableHeader().messageId(), codes);
  }

  private Refusal refusalOf(RuntimeException failure) {
    if (failure instanceof CompletionException && Refusal.isLoss(failure)) {
      throw failure;
    }
    Refusal refusal = Refusal.of(failure);
    status.log(upstream.clientId(), refusal.reason());
    return refusal;
  }

  private static Mqtt5Subscription subscriptionOf(MqttTopicSubscription wanted) {
    MqttSubscriptionOption option = wanted.option();
    try {
      return Mqtt5Subscription.builder()
          .topicFilter(wanted.topicFilter())
          .qos(requireNonNull(MqttQos.fromCode(option.qos().value())))
          .noLocal(option.isNoLocal())
          .retainAsPublished(option.isRetainAsPublished())
          .retainHandling(
              requireNonNull(Mqtt5RetainHandling.fromCode(option.retainHandling().value())))
          .build();
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new Refusal(Refusal.INVALID_FILTER, Causes.describe(e));
    }
  }

  /** The key exchange would stop without its own subscriptions. */
  private static TopicFilter allowedFilterOf(String subscription) {
    try {
      TopicFilter filter = TopicFilter.ofSubscription(subscription);
      if (ControlTopics.isControl(filter.toString())) {
        throw new Refusal(
            Refusal.NOT_AUTHORIZED, "the topics under " + ControlTopics.PREFIX + " are reserved");
      }
      return filter;
    } catch (FormatException e) {
      throw new Refusal(Refusal.INVALID_FILTER, String.valueOf(e.getMessage()));
    }
  }
}

package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.hivemq.mqtt.message.MessageWithID;
import com.hivemq.mqtt.message.PINGREQ;
import com.hivemq.mqtt.message.auth.AUTH;
import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.pubcomp.PUBCOMP;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import com.hivemq.mqtt.message.reason.Mqtt5AuthReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5SubAckReasonCode;
import com.hivemq.mqtt.message.suback.SUBACK;
import com.hivemq.mqtt.message.subscribe.SUBSCRIBE;
import com.hivemq.mqtt.message.subscribe.Topic;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a guard the packets of its connection, before the broker or the client sees them. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class GuardHandler extends ChannelDuplexHandler {
  private final BrokerAdapter connection;
  private final QueueWatch queue;
  private final PacketGuard guard;

  /** By packet id: for each filter of a SUBSCRIBE that went on in part, why it did not. */
  private final Map<Integer, List<@Nullable Refusal>> refusedFilters = new HashMap<>();

  /** By packet id: the filters of a SUBSCRIBE that went on. */
  private final Map<Integer, List<Topic>> requested = new HashMap<>();

  /** Packet ids that we released on the client's behalf, whose PUBCOMP it must not get. */
  private final Set<Integer> released = new HashSet<>();

  GuardHandler(BrokerAdapter connection, QueueWatch queue, PacketGuard guard) {
    this.connection = connection;
    this.queue = queue;
    this.guard = guard;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object packet) {
    if (!connection.isClosing()) {
      connection.runOrClose(() -> decide(context, packet));
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    // The broker resumes reading after each SUBACK, whoever had paused it.
    if (connection.isReadingPaused()) {
      context.channel().config().setAutoRead(false);
    } else {
      context.read();
    }
  }

  private void decide(ChannelHandlerContext context, Object packet) {
    if (packet instanceof PUBLISH publish) {
      guard.onPublish(new InboundPacket(connection, context, publish, released));
    } else if (packet instanceof SUBSCRIBE subscribe) {
      readSubscribe(context, subscribe);
    } else if (packet instanceof DISCONNECT) {
      guard.onLeaving(() -> context.fireChannelRead(packet));
    } else if (!acknowledgesUnsent(packet)) {
      if (packet instanceof PINGREQ) {
        guard.onPing();
      }
      if (!connection.isClosing()) {
        context.fireChannelRead(packet);
      }
    }
  }

  /** HiveMQ would take it, so a member could delete messages that it may not have. */
  private boolean acknowledgesUnsent(Object packet) {
    return (packet instanceof PUBACK || packet instanceof PUBREC || packet instanceof PUBCOMP)
        && queue.isUnsent(((MessageWithID) packet).getPacketIdentifier());
  }

  private void readSubscribe(ChannelHandlerContext context, SUBSCRIBE subscribe) {
    List<@Nullable Refusal> refusals = new ArrayList<>();
    List<Topic> allowed = new ArrayList<>();
    for (Topic topic : subscribe.getTopics()) {
      Refusal refusal =
          guard.refuseSubscription(
              new PacketGuard.Requested(
                  topic.getTopic(), topic.getQoS().getQosNumber(), topic.isRetainAsPublished()));
      refusals.add(refusal);
      if (refusal == null) {
        allowed.add(topic);
      }
    }
    int id = subscribe.getPacketIdentifier();
    if (allowed.isEmpty()) {
      connection.answer(context, withRefusals(new SUBACK(id, List.of()), refusals));
      return;
    }
    requested.put(id, allowed);
    if (allowed.size() < refusals.size()) {
      refusedFilters.put(id, refusals);
    }
    context.fireChannelRead(
        new SUBSCRIBE(
            subscribe.getUserProperties(),
            ImmutableList.copyOf(allowed),
            id,
            subscribe.getSubscriptionIdentifier()));
  }

  private static SUBACK withRefusals(SUBACK answer, List<@Nullable Refusal> refusals) {
    Iterator<Mqtt5SubAckReasonCode> granted = answer.getReasonCodes().iterator();
    List<Mqtt5SubAckReasonCode> codes =
        refusals.stream()
            .map(refusal -> refusal == null ? granted.next() : Mqtt5SubAckReasonCode.NOT_AUTHORIZED)
            .toList();
    List<Refusal> distinct = refusals.stream().flatMap(Stream::ofNullable).distinct().toList();
    String causes = distinct.stream().map(Refusal::cause).collect(Collectors.joining("; "));
    return new SUBACK(
        answer.getPacketIdentifier(), codes, causes, PacketForms.reasonsOf(distinct.stream()));
  }

  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    if (packet instanceof PUBLISH publish) {
      DeliveryPacket delivery = new DeliveryPacket(connection, queue, context, publish, promise);
      connection.runOrClose(
          connection.isOpen() ? () -> guard.onDelivery(delivery) : delivery::keepQueued);
    } else if (packet instanceof SUBACK answer) {
      connection.runOrClose(() -> writeSubAck(context, answer, promise));
    } else if (packet instanceof AUTH answer
        && answer.getReasonCode() == Mqtt5AuthReasonCode.SUCCESS) {
      connection.runOrClose(() -> PacketForms.addOverflow(answer, guard.takeDropped(true)));
      context.write(packet, promise);
    } else if (packet instanceof PUBCOMP complete
        && released.remove(complete.getPacketIdentifier())) {
      promise.trySuccess();
    } else {
      context.write(packet, promise);
    }
  }

  private void writeSubAck(ChannelHandlerContext context, SUBACK answer, ChannelPromise promise) {
    List<Topic> topics =
        requireNonNullElse(requested.remove(answer.getPacketIdentifier()), List.of());
    for (int i = 0; i < Math.min(topics.size(), answer.getReasonCodes().size()); i++) {
      if (!answer.getReasonCodes().get(i).isError()) {
        guard.onSubscribed(topics.get(i).getTopic());
      }
    }
    List<@Nullable Refusal> refusals = refusedFilters.remove(answer.getPacketIdentifier());
    context.write(refusals == null ? answer : withRefusals(answer, refusals), promise);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      connection.runOrClose(() -> guard.onLeaving(context.channel()::close));
    } else {
      context.fireUserEventTriggered(event);
    }
  }
}

package dev.propolis.extension.internal.hivemq;

import com.hivemq.mqtt.event.PublishDroppedEvent;
import com.hivemq.mqtt.handler.publish.PublishStatus;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.publish.PublishWithFuture;
import dev.propolis.extension.internal.broker.GroupMessage;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sees deliveries as they leave the broker's queues, before its flow handling has ended those of
 * QoS 0.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class QueueWatch extends ChannelDuplexHandler {
  /** By the promise of its write, which other extensions' interceptors keep. */
  private final Map<ChannelPromise, GroupMessage> groupMessages = new WeakHashMap<>(2);

  /** By packet id, the groups' messages whose delivery has not ended. */
  private final Map<Integer, SharedMessage> openForGroups = new HashMap<>();

  /** Those of these ids that the client has not been sent. */
  private final Set<Integer> unsent = new HashSet<>();

  // The broker fetches retained messages of QoS 0 as fast as these writes pass, and drops what
  // is written while the relay has deliveries paused.
  private final Deque<Runnable> retained = new ArrayDeque<>(0);

  /**
   * Returns the group's message that is written with this promise, if it is one, and forgets it.
   */
  @Nullable GroupMessage takeGroupMessage(ChannelPromise promise) {
    return groupMessages.isEmpty() ? null : groupMessages.remove(promise);
  }

  boolean isUnsent(int packetId) {
    return unsent.contains(packetId);
  }

  void onSent(int packetId) {
    unsent.remove(packetId);
  }

  void onClosed() {
    List.copyOf(openForGroups.values()).forEach(SharedMessage::endIfSetAside);
  }

  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    if (packet instanceof PublishWithFuture publish) {
      SharedMessage ofGroup = SharedMessage.in(publish);
      if (ofGroup != null) {
        groupMessages.put(promise, ofGroup);
        watch(publish.getPacketIdentifier(), ofGroup);
      } else if (publish.isRetain()
          && publish.getQoS() == QoS.AT_MOST_ONCE
          && context.channel().isActive()
          && !(context.channel().isWritable() && retained.isEmpty())) {
        retained.add(() -> context.writeAndFlush(packet, promise));
        return;
      }
    }
    context.write(packet, promise);
  }

  private void watch(int id, SharedMessage message) {
    if (id != 0) {
      openForGroups.put(id, message);
      unsent.add(id);
      message.whenDone(
          () -> {
            openForGroups.remove(id);
            unsent.remove(id);
          });
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof PublishDroppedEvent dropped
        && dropped.getMessage() instanceof PublishWithFuture expired) {
      // HiveMQ drops an expired message without ending its delivery.
      expired.getFuture().set(PublishStatus.DELIVERED);
    }
    context.fireUserEventTriggered(event);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    while (context.channel().isWritable() && !retained.isEmpty()) {
      retained.remove().run();
    }
    context.fireChannelWritabilityChanged();
  }
}

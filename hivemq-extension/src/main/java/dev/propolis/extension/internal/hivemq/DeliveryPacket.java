package dev.propolis.extension.internal.hivemq;

import com.hivemq.mqtt.event.PublishDroppedEvent;
import com.hivemq.mqtt.message.publish.PUBLISH;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** A PUBLISH for the client. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class DeliveryPacket extends PublishPacket implements Message.Delivery {
  private final QueueWatch queue;
  private final ChannelPromise promise;
  private final @Nullable GroupMessage ofGroup;

  DeliveryPacket(
      BrokerAdapter connection,
      QueueWatch queue,
      ChannelHandlerContext context,
      PUBLISH publish,
      ChannelPromise promise) {
    super(connection, context, publish);
    this.queue = queue;
    this.promise = promise;
    ofGroup = queue.takeGroupMessage(promise);
  }

  @Override
  public @Nullable GroupMessage ofGroup() {
    return ofGroup;
  }

  @Override
  public @Nullable String sealedProperty() {
    return PacketForms.valueIn(publish.getUserProperties(), SealedMqtt.SEALED_PROPERTY);
  }

  @Override
  public @Nullable String author() {
    return PacketForms.valueIn(publish.getUserProperties(), AUTHOR_PROPERTY);
  }

  @Override
  public long createdAtMillis() {
    return publish.getTimestamp();
  }

  @Override
  public void send() {
    queue.onSent(publish.getPacketIdentifier());
    context.write(PacketForms.plainCopy(publish, null), promise);
  }

  @Override
  public void sendAs(byte[] payload, String sealedProperty) {
    if (connection.isOpen()) {
      queue.onSent(publish.getPacketIdentifier());
      context.writeAndFlush(
          PacketForms.sealedCopy(publish, payload, sealedProperty, null), promise);
    } else {
      keepQueued();
    }
  }

  @Override
  public void skip() {
    promise.trySuccess();
    context.fireUserEventTriggered(new PublishDroppedEvent(publish));
  }

  @Override
  public void keepQueued() {
    promise.tryFailure(new ClosedChannelException());
  }
}

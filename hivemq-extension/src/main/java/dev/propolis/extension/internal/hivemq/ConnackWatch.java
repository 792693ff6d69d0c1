package dev.propolis.extension.internal.hivemq;

import com.google.common.collect.ImmutableList;
import com.hivemq.mqtt.message.connack.CONNACK;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttMessageWithUserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.protocol.internal.ace.QueueOverflow;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;

/**
 * Sits nearer the client than the handler that holds CONNACK while other extensions set the client
 * up.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class ConnackWatch extends ChannelOutboundHandlerAdapter {
  private final BrokerAdapter connection;
  private final PacketGuard guard;

  ConnackWatch(BrokerAdapter connection, PacketGuard guard) {
    this.connection = connection;
    this.guard = guard;
  }

  @Override
  public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
    if (packet instanceof CONNACK answer && !answer.getReasonCode().isError()) {
      connection.runOrClose(() -> tellOfOverflow(guard, answer, answer.isSessionPresent()));
      context.write(packet, promise);
      context.pipeline().remove(this);
      connection.runOrClose(guard::onAdmitted);
    } else {
      context.write(packet, promise);
    }
  }

  /** Adds to an answer how many messages were dropped for the client, if any. */
  static void tellOfOverflow(
      PacketGuard guard, MqttMessageWithUserProperties answer, boolean sessionGoesOn) {
    long dropped = guard.takeDropped(sessionGoesOn);
    if (dropped > 0) {
      PrivateFields.set(
          PrivateFields.PROPERTIES,
          answer,
          Mqtt5UserProperties.of(
              ImmutableList.<MqttUserProperty>builder()
                  .addAll(answer.getUserProperties().asList())
                  .add(MqttUserProperty.of(QueueOverflow.PROPERTY, Long.toString(dropped)))
                  .build()));
    }
  }
}

package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNullElse;

import com.hivemq.mqtt.message.publish.PUBLISH;
import dev.propolis.extension.internal.broker.Message;
import io.netty.channel.ChannelHandlerContext;

/** A PUBLISH that waits in a pipeline for its guard's decision. */
abstract class PublishPacket implements Message {
  final BrokerAdapter connection;
  final ChannelHandlerContext context;
  final PUBLISH publish;

  PublishPacket(BrokerAdapter connection, ChannelHandlerContext context, PUBLISH publish) {
    this.connection = connection;
    this.context = context;
    this.publish = publish;
  }

  @Override
  public String topic() {
    return publish.getTopic();
  }

  @Override
  public int qos() {
    return publish.getQoS().getQosNumber();
  }

  @Override
  public byte[] payload() {
    return requireNonNullElse(publish.getPayload(), new byte[0]);
  }

  @Override
  public boolean retain() {
    return publish.isRetain();
  }
}

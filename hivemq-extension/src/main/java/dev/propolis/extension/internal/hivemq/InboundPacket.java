package dev.propolis.extension.internal.hivemq;

import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import com.hivemq.mqtt.message.pubrel.PUBREL;
import com.hivemq.mqtt.message.reason.Mqtt5PubAckReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5PubRecReasonCode;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import io.netty.channel.ChannelHandlerContext;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PUBLISH from the client. */
final class InboundPacket extends PublishPacket implements Message.Inbound {
  private final Set<Integer> released;
  private @Nullable String author;

  InboundPacket(
      BrokerAdapter connection,
      ChannelHandlerContext context,
      PUBLISH publish,
      Set<Integer> released) {
    super(connection, context, publish);
    this.released = released;
  }

  @Override
  public boolean isHeartbeat() {
    return PacketForms.valueIn(publish.getUserProperties(), SealedMqtt.HEARTBEAT_PROPERTY) != null;
  }

  @Override
  public void setAuthor(String encodedAuthor) {
    author = encodedAuthor;
  }

  @Override
  public void acceptPlain() {
    context.fireChannelRead(PacketForms.plainCopy(publish, author));
  }

  @Override
  public void acceptAs(byte[] payload, String sealedProperty) {
    if (connection.isOpen()) {
      context.fireChannelRead(PacketForms.sealedCopy(publish, payload, sealedProperty, author));
    }
  }

  @Override
  public void consume() {
    int id = publish.getPacketIdentifier();
    switch (publish.getQoS()) {
      case AT_MOST_ONCE -> {}
      case AT_LEAST_ONCE -> connection.answer(context, new PUBACK(id));
      case EXACTLY_ONCE -> connection.answer(context, new PUBREC(id));
    }
  }

  @Override
  public void refuse(Refusal refusal) {
    int id = publish.getPacketIdentifier();
    String code = refusal.code().name();
    switch (connection.isMqtt5() ? publish.getQoS() : QoS.AT_MOST_ONCE) {
      case AT_MOST_ONCE -> connection.disconnect(refusal);
      case AT_LEAST_ONCE ->
          connection.answer(
              context,
              new PUBACK(
                  id,
                  Mqtt5PubAckReasonCode.valueOf(code),
                  refusal.cause(),
                  PacketForms.reasonsOf(Stream.of(refusal))));
      case EXACTLY_ONCE -> {
        // The broker may have taken the first copy. No PUBREL follows a refusal, so it would keep
        // the packet id, and acknowledge and drop the next message that has it.
        if (publish.isDuplicateDelivery() && released.add(id)) {
          context.fireChannelRead(new PUBREL(id));
        }
        connection.answer(
            context,
            new PUBREC(
                id,
                Mqtt5PubRecReasonCode.valueOf(code),
                refusal.cause(),
                PacketForms.reasonsOf(Stream.of(refusal))));
      }
    }
  }
}

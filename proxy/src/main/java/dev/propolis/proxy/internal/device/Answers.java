package dev.propolis.proxy.internal.device;

import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5DisconnectReasonCode;
import dev.propolis.protocol.internal.ace.RefusalReason;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttConnAckVariableHeader;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageIdAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubAckPayload;
import io.netty.handler.codec.mqtt.MqttUnsubAckMessage;
import io.netty.handler.codec.mqtt.MqttUnsubAckPayload;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Writes to a device, in its version of MQTT. Thread-safe. */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
final class Answers {

  private static final int MAX_UNWRITTEN = 16_384;
  private static final int LONGEST_REASON = 1024;

  /** More than an answer takes without its properties. */
  private static final int HEADER_SIZE = 16;

  private static final long CLOSE_GRACE_SECONDS = 1;
  private static final long LINGER_SECONDS = 5;

  private final Channel channel;
  private final Connect connect;
  private final Runnable onDisconnected;
  private final AtomicInteger unwritten = new AtomicInteger();
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile boolean accepted;

  /** {@code onDisconnected} runs on the channel's thread once DISCONNECT has been sent. */
  Answers(Channel channel, Connect connect, Runnable onDisconnected) {
    this.onDisconnected = onDisconnected;
    this.channel = channel;
    this.connect = connect;
    channel.pipeline().addLast(new DisconnectGate());
  }

  boolean isOpen() {
    return !ended.get() && channel.isActive();
  }

  void accept(boolean sessionPresent, PacketProperties properties) {
    // In one step of the channel's thread, so that a DISCONNECT comes behind it or not at all.
    channel
        .eventLoop()
        .submit(
            () -> {
              write(connAck(0, sessionPresent, properties));
              accepted = true;
            })
        .awaitUninterruptibly();
  }

  /** Ends the connection, with the cause in CONNACK or, in MQTT 5, in DISCONNECT. */
  void end(Refusal cause) {
    if (ended.getAndSet(true)) {
      return;
    }
    channel
        .eventLoop()
        .execute(
            () -> {
              if (accepted && !connect.mqtt5) {
                channel.close();
                return;
              }
              // A device that has stopped reading would hold this write for ever.
              Future<?> stuck = closeAfter(CLOSE_GRACE_SECONDS);
              channel
                  .writeAndFlush(
                      accepted
                          ? new MqttMessage(
                              header(MqttMessageType.DISCONNECT),
                              new MqttReasonCodeAndPropertiesVariableHeader(
                                  (byte) cause.codeIn(Mqtt5DisconnectReasonCode::fromCode),
                                  reasons(cause).all()))
                          : connAck(
                              connect.mqtt5
                                  ? cause.codeIn(Mqtt5ConnAckReasonCode::fromCode)
                                  : cause.returnCode(),
                              false,
                              reasons(cause)))
                  .addListener(accepted ? written -> linger(stuck) : ChannelFutureListener.CLOSE);
            });
  }

  /**
   * To close while the device still sends would reset the connection, and could lose it the cause.
   */
  private void linger(Future<?> stuck) {
    onDisconnected.run();
    ((DuplexChannel) channel).shutdownOutput();
    stuck.cancel(false);
    closeAfter(LINGER_SECONDS);
  }

  private Future<?> closeAfter(long seconds) {
    Future<?> timer =
        channel.eventLoop().schedule(() -> channel.close(), seconds, TimeUnit.SECONDS);
    channel.closeFuture().addListener(closed -> timer.cancel(false));
    return timer;
  }

  /** Closes the connection, unless {@link #end} has seen to that. */
  void close() {
    if (!ended.get()) {
      channel.close();
    }
  }

  /** Writes a PUBACK, PUBREC, PUBREL or PUBCOMP. */
  void reply(MqttMessageType type, int packetId, int reasonCode, @Nullable Refusal refusal) {
    write(
        new MqttMessage(
            header(type),
            new MqttPubReplyMessageVariableHeader(
                packetId, (byte) reasonCode, reasonsIfWanted(refusal))));
  }

  void subAck(int packetId, List<Integer> codes, @Nullable Refusal refusal) {
    write(
        new MqttSubAckMessage(
            header(MqttMessageType.SUBACK),
            new MqttMessageIdAndPropertiesVariableHeader(packetId, reasonsIfWanted(refusal)),
            new MqttSubAckPayload(
                codes.stream()
                    .map(code -> connect.mqtt5 ? code : Math.min(code, Refusal.UNSPECIFIED))
                    .toList())));
  }

  void unsubAck(int packetId, List<Integer> codes) {
    write(
        new MqttUnsubAckMessage(
            header(MqttMessageType.UNSUBACK),
            new MqttMessageIdAndPropertiesVariableHeader(packetId, MqttProperties.NO_PROPERTIES),
            new MqttUnsubAckPayload(
                connect.mqtt5 ? codes.stream().map(Integer::shortValue).toList() : List.of())));
  }

  void pingResponse() {
    write(MqttMessage.PINGRESP);
  }

  /** Blocks while the device is behind, so that its messages wait at the broker. */
  void publish(MqttPublishMessage packet) {
    ChannelFuture written = channel.writeAndFlush(packet);
    if (!channel.isWritable()) {
      written.awaitUninterruptibly();
    }
  }

  static MqttMessage connAck(int code, boolean sessionPresent, PacketProperties properties) {
    return new MqttConnAckMessage(
        header(MqttMessageType.CONNACK),
        new MqttConnAckVariableHeader(
            MqttConnectReturnCode.valueOf((byte) code), sessionPresent, properties.all()));
  }

  private void write(MqttMessage packet) {
    if (unwritten.incrementAndGet() > MAX_UNWRITTEN) {
      end(new Refusal(Refusal.QUOTA_EXCEEDED, "the device does not read its answers"));
    } else {
      channel.writeAndFlush(packet).addListener(written -> unwritten.decrementAndGet());
    }
  }

  /** MQTT 5 section 3.1.2.11.7. */
  private MqttProperties reasonsIfWanted(@Nullable Refusal refusal) {
    return refusal == null || !connect.wantsReasons
        ? MqttProperties.NO_PROPERTIES
        : reasons(refusal).all();
  }

  private PacketProperties reasons(Refusal refusal) {
    PacketProperties properties = new PacketProperties();
    String reason = refusal.reason();
    properties.add(
        MqttPropertyType.REASON_STRING,
        reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
    if (refusal.label != null) {
      properties.add(RefusalReason.PROPERTY, refusal.label);
    }
    return HEADER_SIZE + properties.size() <= connect.maxPacketSize
        ? properties
        : new PacketProperties();
  }

  private static MqttFixedHeader header(MqttMessageType type) {
    return new MqttFixedHeader(
        type,
        false,
        type == MqttMessageType.PUBREL ? MqttQoS.AT_LEAST_ONCE : MqttQoS.AT_MOST_ONCE,
        false,
        0);
  }
}

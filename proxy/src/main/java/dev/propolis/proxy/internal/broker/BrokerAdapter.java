package dev.propolis.proxy.internal.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.internal.mqtt.MqttClientConfig;
import com.hivemq.client.internal.mqtt.MqttClientConnectionConfig;
import com.hivemq.client.internal.mqtt.codec.decoder.MqttDecoder;
import com.hivemq.client.internal.mqtt.datatypes.MqttUserPropertiesImpl;
import com.hivemq.client.internal.mqtt.handler.publish.outgoing.MqttOutgoingQosHandler;
import com.hivemq.client.internal.mqtt.message.MqttMessage;
import com.hivemq.client.internal.mqtt.message.disconnect.MqttDisconnect;
import com.hivemq.client.internal.mqtt.message.ping.MqttPingResp;
import com.hivemq.client.internal.mqtt.message.publish.MqttPublish;
import com.hivemq.client.internal.mqtt.message.publish.MqttStatefulPublish;
import com.hivemq.client.internal.mqtt.message.publish.puback.MqttPubAck;
import com.hivemq.client.internal.mqtt.message.publish.pubcomp.MqttPubComp;
import com.hivemq.client.internal.mqtt.message.publish.pubrec.MqttPubRec;
import com.hivemq.client.internal.mqtt.message.publish.pubrel.MqttPubRel;
import com.hivemq.client.internal.mqtt.message.subscribe.MqttStatefulSubscribe;
import com.hivemq.client.internal.mqtt.message.subscribe.MqttSubscribe;
import com.hivemq.client.internal.mqtt.message.unsubscribe.MqttUnsubscribe;
import com.hivemq.client.internal.util.collections.ImmutableIntList;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.exceptions.ConnectionClosedException;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubRecException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.Mqtt5ReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.pubcomp.Mqtt5PubCompReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.pubrec.Mqtt5PubRecReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.pubrel.Mqtt5PubRelReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5Subscribe;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.suback.Mqtt5SubAck;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.Mqtt5Unsubscribe;
import com.hivemq.client.mqtt.mqtt5.message.unsubscribe.unsuback.Mqtt5UnsubAck;
import dev.propolis.client.internal.transport.Exchanges;
import dev.propolis.proxy.internal.memory.HeapBudget;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Does the exchanges of one connection in the MQTT client's place, which would number them afresh.
 * A message keeps its Packet Identifier from end to end, so device and broker recognize a repeat at
 * QoS 2 whatever has become of the proxy. This is the proxy's only class that touches that client's
 * internals.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
public final class BrokerAdapter implements Exchanges {

  private static final MqttUserPropertiesImpl NO_PROPERTIES =
      MqttUserPropertiesImpl.NO_USER_PROPERTIES;

  private final Mqtt5AsyncClient mqtt;
  private final HeapBudget budget;
  private final IntConsumer onRelease;
  private volatile @Nullable Live live;
  private volatile Consumer<Mqtt5Publish> receiver = packet -> {};

  /**
   * {@code onRelease} hears each PUBREL, on the network thread, and has {@link #complete} called.
   */
  public BrokerAdapter(Mqtt5AsyncClient mqtt, HeapBudget budget, IntConsumer onRelease) {
    this.budget = budget;
    this.mqtt = mqtt;
    this.onRelease = onRelease;
  }

  @Override
  public void onConnected() {
    MqttClientConnectionConfig config =
        requireNonNull(((MqttClientConfig) mqtt.getConfig()).getRawConnectionConfig());
    Decoded decoded = new Decoded(config.getChannel());
    Live connected = new Live(config, decoded);
    config
        .getChannel()
        .pipeline()
        .addFirst(decoded.gate)
        .addAfter(MqttDecoder.NAME, null, decoded)
        .addBefore(MqttOutgoingQosHandler.NAME, null, connected);
    live = connected;
  }

  @Override
  public CompletableFuture<?> publish(Mqtt5Publish packet) {
    return publish(packet, PacketIds.ANY, false);
  }

  /** Gives the reason code of PUBACK or PUBREC. After a PUBREC, {@link #release} must follow. */
  public CompletableFuture<Integer> publish(Mqtt5Publish packet, int packetId, boolean duplicate) {
    boolean answered = packet.getQos() != MqttQos.AT_MOST_ONCE;
    return exchange(
            answered ? packetId : PacketIds.NONE,
            answered,
            id -> ((MqttPublish) packet).createStateful(id, answered && duplicate, null))
        .thenApply(
            answer -> {
              if (answer instanceof MqttPubAck ack) {
                return codeOf(ack.getReasonCode(), () -> new Mqtt5PubAckException(ack, "refused"));
              }
              return answer instanceof MqttPubRec ack
                  ? codeOf(ack.getReasonCode(), () -> new Mqtt5PubRecException(ack, "refused"))
                  : 0;
            });
  }

  /** Sends PUBREL, and gives the reason code of PUBCOMP. */
  public CompletableFuture<Integer> release(int packetId) {
    CompletableFuture<Integer> code = new CompletableFuture<>();
    run(
        code,
        current ->
            current
                .ids
                .release(
                    packetId,
                    () ->
                        current.write(
                            new MqttPubRel(
                                packetId, Mqtt5PubRelReasonCode.SUCCESS, null, NO_PROPERTIES)))
                .whenComplete(
                    (answer, failure) -> {
                      if (answer instanceof MqttPubComp complete) {
                        code.complete(complete.getReasonCode().getCode());
                      } else {
                        code.completeExceptionally(failure);
                      }
                    }));
    return code;
  }

  /** Sends PUBCOMP. */
  public void complete(int packetId) {
    send(new MqttPubComp(packetId, Mqtt5PubCompReasonCode.SUCCESS, null, NO_PROPERTIES));
  }

  @Override
  public CompletableFuture<Mqtt5SubAck> subscribe(Mqtt5Subscribe packet) {
    return subscribe(packet, OptionalInt.empty());
  }

  public CompletableFuture<Mqtt5SubAck> subscribe(
      Mqtt5Subscribe packet, OptionalInt subscriptionId) {
    int identifier =
        subscriptionId.orElse(MqttStatefulSubscribe.DEFAULT_NO_SUBSCRIPTION_IDENTIFIER);
    return exchange(
            PacketIds.ANY, false, id -> ((MqttSubscribe) packet).createStateful(id, identifier))
        .thenApply(
            answer -> {
              Mqtt5SubAck ack = (Mqtt5SubAck) answer;
              if (ack.getReasonCodes().stream().allMatch(Mqtt5ReasonCode::isError)) {
                throw new Mqtt5SubAckException(ack, "refused");
              }
              return ack;
            });
  }

  @Override
  public CompletableFuture<Mqtt5UnsubAck> unsubscribe(String filter) {
    MqttUnsubscribe packet =
        (MqttUnsubscribe) Mqtt5Unsubscribe.builder().topicFilter(filter).build();
    return exchange(PacketIds.ANY, false, packet::createStateful)
        .thenApply(Mqtt5UnsubAck.class::cast);
  }

  @Override
  public Runnable receive(Consumer<Mqtt5Publish> taker, Consumer<Throwable> onReceiverFailed) {
    receiver =
        packet -> {
          try {
            taker.accept(packet);
          } catch (RuntimeException e) {
            onReceiverFailed.accept(e);
          }
        };
    return () -> receiver = packet -> {};
  }

  private static int codeOf(Mqtt5ReasonCode code, Supplier<RuntimeException> refusal) {
    if (code.isError()) {
      throw refusal.get();
    }
    return code.getCode();
  }

  private CompletableFuture<Object> exchange(
      int packetId, boolean takesQuota, IntFunction<Object> packet) {
    CompletableFuture<Object> answer = new CompletableFuture<>();
    run(
        answer,
        current ->
            current.ids.add(
                new PacketIds.Exchange(
                    packetId,
                    takesQuota,
                    id ->
                        current
                            .write(packet.apply(id))
                            .addListener(
                                written -> {
                                  // The encoder refuses a packet that is larger than the broker
                                  // takes.
                                  if (!written.isSuccess()) {
                                    answer.completeExceptionally(written.cause());
                                    current.ids.onAnswer(id, written, false);
                                  } else if (id == PacketIds.NONE) {
                                    answer.complete(written);
                                  }
                                }),
                    answer)));
    return answer;
  }

  private void send(Object packet) {
    run(new CompletableFuture<>(), current -> current.write(packet));
  }

  /** Runs a step on the network thread, in the order of the calls, or fails its {@code outcome}. */
  private void run(CompletableFuture<?> outcome, Consumer<Live> step) {
    Live current = requireNonNull(live);
    try {
      current
          .channel
          .eventLoop()
          .execute(
              () -> {
                if (current.channel.isActive()) {
                  step.accept(current);
                } else {
                  outcome.completeExceptionally(ended());
                }
              });
    } catch (RejectedExecutionException e) {
      outcome.completeExceptionally(ended());
    }
  }

  private static ConnectionClosedException ended() {
    return new ConnectionClosedException("it ended before the broker answered");
  }

  /** Sees each packet, PINGRESP included, as it leaves the decoder. */
  private final class Decoded extends ChannelInboundHandlerAdapter {
    final DeliveryGate gate;

    /** Of the PUBLISH that is being read. */
    Runnable freeRoom = () -> {};

    Decoded(Channel channel) {
      gate =
          new DeliveryGate(
              channel,
              budget,
              () ->
                  Optional.ofNullable(channel.pipeline().context(this))
                      .ifPresent(
                          context ->
                              context
                                  .fireChannelRead(MqttPingResp.INSTANCE)
                                  .fireChannelReadComplete()));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object packet) {

      freeRoom = gate.onPacket();
      if (!(packet instanceof MqttStatefulPublish)) {
        freeRoom.run();
      }
      context.fireChannelRead(packet);
    }
  }

  private final class Live extends ChannelDuplexHandler {
    final Channel channel;
    final PacketIds ids;
    private final MqttClientConnectionConfig config;
    private final Decoded decoded;

    Live(MqttClientConnectionConfig config, Decoded decoded) {
      this.decoded = decoded;
      this.config = config;
      channel = config.getChannel();
      ids = new PacketIds(config.getSendMaximum());
      forgetSessionAtClose();
      channel.closeFuture().addListener(closed -> ids.failAll(ended()));
    }

    ChannelFuture write(Object packet) {
      return channel.writeAndFlush(packet);
    }

    @Override
    public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
      if (packet instanceof MqttDisconnect) {
        forgetSessionAtClose();
      }
      context.write(packet, promise);
    }

    /** The MQTT client would stay in memory until the broker's session expires. */
    private void forgetSessionAtClose() {
      config.setSessionExpiryInterval(0);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object packet) {
      // The MQTT client ends the connection over an answer to nothing.
      if (!take(packet)) {
        context.fireChannelRead(packet);
      }
    }

    private boolean take(Object packet) {
      if (packet instanceof MqttStatefulPublish publish) {
        ImmutableIntList given = publish.getSubscriptionIdentifiers();
        // The acknowledgement must not hold on to the payload.
        MqttQos qos = publish.stateless().getQos();
        int id = publish.getPacketIdentifier();
        receiver.accept(
            new Delivery(
                publish.stateless(),
                new Delivery.Header(
                    id,
                    publish.isDup(),
                    IntStream.range(0, given.size()).mapToObj(given::get).toList()),
                code -> acknowledge(qos, id, code),
                decoded.freeRoom));
        return true;
      } else if (packet instanceof MqttPubRel release) {
        onRelease.accept(release.getPacketIdentifier());
        return true;
      } else if (packet instanceof MqttPubComp answer) {
        return ids.onComplete(answer.getPacketIdentifier(), answer);
      }
      return packet instanceof MqttMessage.WithId answer
          && ids.onAnswer(
              answer.getPacketIdentifier(),
              answer,
              answer instanceof MqttPubRec received && !received.getReasonCode().isError());
    }

    private void acknowledge(MqttQos qos, int id, int code) {
      switch (qos) {
        case AT_MOST_ONCE -> {}
        case AT_LEAST_ONCE ->
            send(
                new MqttPubAck(
                    id,
                    requireNonNullElse(
                        Mqtt5PubAckReasonCode.fromCode(code),
                        Mqtt5PubAckReasonCode.UNSPECIFIED_ERROR),
                    null,
                    NO_PROPERTIES));
        case EXACTLY_ONCE ->
            send(
                new MqttPubRec(
                    id,
                    requireNonNullElse(
                        Mqtt5PubRecReasonCode.fromCode(code),
                        Mqtt5PubRecReasonCode.UNSPECIFIED_ERROR),
                    null,
                    NO_PROPERTIES));
      }
    }
  }
}

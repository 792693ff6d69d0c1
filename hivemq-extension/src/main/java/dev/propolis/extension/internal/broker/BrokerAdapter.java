package dev.propolis.extension.internal.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.netty.ChannelHandlerNames;
import com.hivemq.extension.sdk.api.client.parameter.ClientInformation;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extensions.client.parameter.ClientInformationImpl;
import com.hivemq.extensions.client.parameter.ConnectionAttributeStoreImpl;
import com.hivemq.mqtt.event.PublishDroppedEvent;
import com.hivemq.mqtt.message.MessageWithID;
import com.hivemq.mqtt.message.PINGREQ;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.auth.AUTH;
import com.hivemq.mqtt.message.connack.CONNACK;
import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttMessageWithUserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.pubcomp.PUBCOMP;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import com.hivemq.mqtt.message.publish.PublishWithFuture;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import com.hivemq.mqtt.message.pubrel.PUBREL;
import com.hivemq.mqtt.message.reason.Mqtt5AuthReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5PubAckReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5PubRecReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5SubAckReasonCode;
import com.hivemq.mqtt.message.suback.SUBACK;
import com.hivemq.mqtt.message.subscribe.SUBSCRIBE;
import com.hivemq.mqtt.message.subscribe.Topic;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.protocol.internal.ace.QueueOverflow;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Printable;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandler;
import java.lang.reflect.Field;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection as HiveMQ has it. Only this class and {@link QueueAdapter} touch HiveMQ's internals.
 *
 * <p>The SDK gives no TLS exporter. Its interceptors lose a QoS 1 or 2 message whenever they fail,
 * acknowledge what they drop, have no back-pressure and halve the throughput. So packets are
 * decided in a Netty handler, on the client's side of the broker's own flow handling.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // A failed write closes the channel, which we hear of.
public final class BrokerAdapter implements Connection {
  /** The class on whose behalf the broker's TLS listeners make their contexts. */
  public static final String TLS_CONTEXT_FACTORY = "com.hivemq.security.ssl.SslContextFactory";

  private static final Logger LOG = LoggerFactory.getLogger(BrokerAdapter.class);
  private static final String HANDLER_NAME = "propolis";
  // Netty's traffic shaping uses 1 to 3.
  private static final int WRITABILITY_FLAG = 7;
  private static final int MAX_UNWRITTEN_ANSWERS = 1024;
  private static final Duration DISCONNECT_GRACE = Duration.ofSeconds(1);

  private final Channel channel;
  private final String clientId;
  private boolean closing;
  private boolean readingPaused;

  private int unwrittenAnswers;

  /** By the promise of its write, which other extensions' interceptors keep. */
  private final Map<ChannelPromise, GroupMessage> groupMessages = new WeakHashMap<>(2);

  /** By packet id, the groups' messages whose delivery has not ended. */
  private final Map<Integer, GroupMessage> openForGroups = new HashMap<>();

  /** Those of these ids that the client has not been sent. */
  private final Set<Integer> unsent = new HashSet<>();

  /** Holds the private fields, so that looking them up fails inside {@link #checkFit}. */
  private static final class Fields {
    static final Field CHANNEL = open(ConnectionAttributeStoreImpl.class, "channel", Channel.class);
    static final Field WILL_PROPERTIES =
        open(MqttWillPublish.class, "userProperties", Mqtt5UserProperties.class);
    static final Field PROPERTIES =
        open(MqttMessageWithUserProperties.class, "userProperties", Mqtt5UserProperties.class);

    static final Field CLIENT_ID = open(CONNECT.class, "clientIdentifier", String.class);

    private static Field open(Class<?> owner, String name, Class<?> type) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name) && field.getType() == type) {
          field.setAccessible(true);
          return field;
        }
      }
      throw new NoSuchFieldError(owner.getName() + "." + name);
    }
  }

  private BrokerAdapter(Channel channel, String clientId) {
    this.channel = channel;
    this.clientId = clientId;
  }

  /** Checks that this broker has the internals that are used here. */
  public static void checkFit() throws StartException {
    try {
      Class.forName(TLS_CONTEXT_FACTORY, false, BrokerAdapter.class.getClassLoader());
      requireHandlerName("INTERCEPTOR_HANDLER", ChannelHandlerNames.INTERCEPTOR_HANDLER);
      requireHandlerName(
          "PLUGIN_INITIALIZER_HANDLER", ChannelHandlerNames.PLUGIN_INITIALIZER_HANDLER);
      requireHandlerName("MESSAGE_EXPIRY_HANDLER", ChannelHandlerNames.MESSAGE_EXPIRY_HANDLER);
      requireNonNull(ClientConnectionContext.class.getMethod("getAuthConnect"));
      requireNonNull(ClientConnectionContext.class.getMethod("setPreventLwt", boolean.class));
      requireNonNull(
          ClientConnectionContext.class.getMethod("setClientSessionExpiryInterval", Long.class));
      requireNonNull(ClientConnectionContext.class.getMethod("isClientIdAssigned"));
      requireNonNull(ClientConnectionContext.class.getMethod("setClientId", String.class));
      requireNonNull(
          ClientConnectionContext.class.getMethod(
              "setExtensionClientInformation", ClientInformation.class));
      requireNonNull(new ClientInformationImpl("id").getClientId());
      requireNonNull(Fields.CHANNEL);
      PUBLISH sample = atMostOnce("t").build();
      requireNonNull(
          new PublishDroppedEvent(sealedCopy(sample, new byte[0], "", null)).getMessage());
      requireNonNull(
          new SUBSCRIBE(sample.getUserProperties(), ImmutableList.of(), 1, -1).getTopics());
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      throw unsupported(e);
    }
  }

  /** The compiler has copied the constants into this class. */
  private static void requireHandlerName(String constant, String compiledIn)
      throws ReflectiveOperationException {
    if (!compiledIn.equals(ChannelHandlerNames.class.getField(constant).get(null))) {
      throw new NoSuchFieldException(constant + " has another value");
    }
  }

  static PUBLISHFactory.Mqtt5Builder atMostOnce(String topic) {
    return new PUBLISHFactory.Mqtt5Builder()
        .withHivemqId("")
        .withTopic(topic)
        .withQoS(QoS.AT_MOST_ONCE);
  }

  static StartException unsupported(Throwable cause) {
    return new StartException(
        "this HiveMQ is not supported; Propolis is built for HiveMQ CE 2025.5 (" + cause + ")");
  }

  public static Connection of(ConnectionInformation information, String clientId) {
    try {
      return new BrokerAdapter(
          (Channel) Fields.CHANNEL.get(information.getConnectionAttributeStore()), clientId);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String clientId() {
    return clientId;
  }

  @Override
  public boolean hasAssignedId() {
    return ClientConnectionContext.of(channel).isClientIdAssigned();
  }

  /**
   * Does what the broker does after a CONNECT interceptor, which runs before any token is checked.
   */
  @Override
  public Connection reassign(String assigned) {
    ClientConnectionContext context = ClientConnectionContext.of(channel);
    set(Fields.CLIENT_ID, requireNonNull(context.getAuthConnect()), assigned);
    context.setClientId(assigned);
    context.setExtensionClientInformation(new ClientInformationImpl(assigned));
    return new BrokerAdapter(channel, assigned);
  }

  @Override
  public boolean isMqtt5() {
    return ClientConnectionContext.of(channel).getProtocolVersion() == ProtocolVersion.MQTTv5;
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    return tls == null ? null : tls.engine().getSession();
  }

  @Override
  public Message.@Nullable Will will() {
    CONNECT connect = ClientConnectionContext.of(channel).getAuthConnect();
    MqttWillPublish will = connect == null ? null : connect.getWillPublish();
    return will == null ? null : new WillPacket(will);
  }

  @Override
  public boolean guard(PacketGuard guard) {
    channel.closeFuture().addListener(closed -> guard.onClosed());
    channel
        .closeFuture()
        .addListener(
            closed -> List.copyOf(openForGroups.values()).forEach(QueueAdapter::endIfSetAside));
    // Otherwise the client's FIN takes the pipeline down while its last publishes are in the TEE.
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    try {
      channel
          .pipeline()
          .addBefore(ChannelHandlerNames.INTERCEPTOR_HANDLER, HANDLER_NAME, new Handler(guard))
          .addBefore(ChannelHandlerNames.PLUGIN_INITIALIZER_HANDLER, null, new ConnackWatch(guard))
          .addAfter(ChannelHandlerNames.MESSAGE_EXPIRY_HANDLER, null, new QueueWatch());
      return true;
    } catch (NoSuchElementException e) {
      if (channel.isActive()) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void execute(Runnable task) {
    executeAll(List.of(task));
  }

  @Override
  public void executeAll(List<Runnable> tasks) {
    try {
      channel.eventLoop().execute(() -> tasks.forEach(this::runOrClose));
    } catch (RejectedExecutionException e) {
      LOG.debug("The broker is shutting down, and has closed this connection", e);
    }
  }

  @Override
  public Future<?> schedule(Runnable task, Duration delay) {
    return channel
        .eventLoop()
        .schedule(() -> runOrClose(task), delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void send(List<Map.Entry<String, byte[]>> messages, Runnable written) {
    ChannelHandlerContext context = channel.pipeline().context(HANDLER_NAME);
    ChannelFuture last = channel.newSucceededFuture();
    for (Map.Entry<String, byte[]> message : messages) {
      last =
          context.write(
              atMostOnce(message.getKey())
                  .withOnwardQos(QoS.AT_MOST_ONCE)
                  .withMessageExpiryInterval(PUBLISH.MESSAGE_EXPIRY_INTERVAL_MAX)
                  .withPayload(message.getValue())
                  .build());
    }
    last.addListener(done -> execute(written));
    context.flush();
  }

  @Override
  public void withholdWill() {
    ClientConnectionContext.of(channel).setPreventLwt(true);
  }

  @Override
  public void discardSession() {
    ClientConnectionContext.of(channel).setClientSessionExpiryInterval(0L);
  }

  @Override
  public void pauseReading(boolean paused) {
    readingPaused = paused;
    channel.config().setAutoRead(!paused);
  }

  @Override
  public void pauseDeliveries(boolean paused) {
    ChannelOutboundBuffer buffer = channel.unsafe().outboundBuffer();
    if (buffer != null) {
      buffer.setUserDefinedWritability(WRITABILITY_FLAG, !paused);
    }
  }

  @Override
  public void disconnect(Refusal refusal) {
    if (!isMqtt5()) {
      closing = true;
      channel.close();
    } else if (!closing) {
      closing = true;
      channel
          .writeAndFlush(
              new DISCONNECT(
                  Mqtt5DisconnectReasonCode.valueOf(refusal.code().name()),
                  refusal.cause(),
                  reasonsOf(Stream.of(refusal)),
                  null,
                  DISCONNECT.SESSION_EXPIRY_NOT_SET))
          .addListener(ChannelFutureListener.CLOSE);
      // A client that has stopped reading would hold that write for ever.
      schedule(channel::close, DISCONNECT_GRACE);
    }
  }

  /** Writes an answer of our own. A client that reads none cannot make them pile up. */
  private void answer(ChannelHandlerContext context, Object packet) {
    if (++unwrittenAnswers > MAX_UNWRITTEN_ANSWERS) {
      disconnect(Refusal.tooFast("the client does not read its answers"));
    } else {
      context.writeAndFlush(packet).addListener(written -> unwrittenAnswers--);
    }
  }

  @Override
  public boolean isOpen() {
    return !closing && channel.isActive();
  }

  private void runOrClose(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      LOG.error(
          "Propolis failed on a packet of '{}', and closes that connection",
          Printable.of(clientId),
          e);
      closing = true;
      channel.close();
    }
  }

  private static PUBLISH sealedCopy(
      PUBLISH publish, byte[] payload, String sealedProperty, @Nullable String author) {
    return new PUBLISHFactory.Mqtt5Builder()
        .fromPublish(publish)
        .withPayload(payload)
        .withUserProperties(sealedProperties(sealedProperty, author))
        .withPayloadFormatIndicator(null)
        .withContentType(null)
        .withResponseTopic(null)
        .withCorrelationData(null)
        .build();
  }

  private static Mqtt5UserProperties sealedProperties(
      String sealedProperty, @Nullable String author) {
    MqttUserProperty sealed = MqttUserProperty.of(SealedMqtt.SEALED_PROPERTY, sealedProperty);
    return author == null
        ? Mqtt5UserProperties.of(sealed)
        : Mqtt5UserProperties.of(sealed, MqttUserProperty.of(Message.AUTHOR_PROPERTY, author));
  }

  /** Returns the client's own properties, and the author if there is one. */
  private static Mqtt5UserProperties plainProperties(
      Mqtt5UserProperties given, @Nullable String author) {
    ImmutableList.Builder<MqttUserProperty> kept = ImmutableList.builder();
    for (MqttUserProperty property : given.asList()) {
      String name = property.getName();
      if (!name.equals(SealedMqtt.SEALED_PROPERTY) && !name.equals(Message.AUTHOR_PROPERTY)) {
        kept.add(property);
      }
    }
    if (author != null) {
      kept.add(MqttUserProperty.of(Message.AUTHOR_PROPERTY, author));
    }
    return Mqtt5UserProperties.of(kept.build());
  }

  private static PUBLISH plainCopy(PUBLISH publish, @Nullable String author) {
    Mqtt5UserProperties given = publish.getUserProperties();
    return author == null
            && valueIn(given, SealedMqtt.SEALED_PROPERTY) == null
            && valueIn(given, Message.AUTHOR_PROPERTY) == null
        ? publish
        : new PUBLISHFactory.Mqtt5Builder()
            .fromPublish(publish)
            .withUserProperties(plainProperties(given, author))
            .build();
  }

  private static @Nullable String valueIn(Mqtt5UserProperties properties, String name) {
    for (MqttUserProperty property : properties.asList()) {
      if (property.getName().equals(name)) {
        return property.getValue();
      }
    }
    return null;
  }

  private static Mqtt5UserProperties reasonsOf(Stream<Refusal> refusals) {
    return Mqtt5UserProperties.of(
        refusals
            .map(Refusal::reason)
            .distinct()
            .map(reason -> MqttUserProperty.of(RefusalReason.PROPERTY, reason.label()))
            .toArray(MqttUserProperty[]::new));
  }

  /**
   * Sits nearer the client than the handler that holds CONNACK while other extensions set the
   * client up.
   */
  private final class ConnackWatch extends ChannelOutboundHandlerAdapter {
    private final PacketGuard guard;

    ConnackWatch(PacketGuard guard) {
      this.guard = guard;
    }

    @Override
    public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
      if (packet instanceof CONNACK answer && !answer.getReasonCode().isError()) {
        runOrClose(() -> tellOfOverflow(guard, answer, answer.isSessionPresent()));
        context.write(packet, promise);
        context.pipeline().remove(this);
        runOrClose(guard::onAdmitted);
      } else {
        context.write(packet, promise);
      }
    }
  }

  private void tellOfOverflow(
      PacketGuard guard, MqttMessageWithUserProperties answer, boolean sessionGoesOn) {
    long dropped = guard.takeDropped(sessionGoesOn);
    if (dropped > 0) {
      set(
          Fields.PROPERTIES,
          answer,
          Mqtt5UserProperties.of(
              ImmutableList.<MqttUserProperty>builder()
                  .addAll(answer.getUserProperties().asList())
                  .add(MqttUserProperty.of(QueueOverflow.PROPERTY, Long.toString(dropped)))
                  .build()));
    }
  }

  private static void set(Field field, Object packet, Object value) {
    try {
      field.set(packet, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Sees deliveries as they leave the broker's queues, before its flow handling has ended those of
   * QoS 0.
   */
  private final class QueueWatch extends ChannelDuplexHandler {
    // The broker fetches retained messages of QoS 0 as fast as these writes pass, and drops what
    // is written while the relay has deliveries paused.
    private final Deque<Runnable> retained = new ArrayDeque<>(0);

    @Override
    public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
      if (packet instanceof PublishWithFuture publish) {
        GroupMessage ofGroup = QueueAdapter.groupMessageIn(publish);
        if (ofGroup != null) {
          groupMessages.put(promise, ofGroup);
          watch(publish.getPacketIdentifier(), ofGroup);
        } else if (publish.isRetain()
            && publish.getQoS() == QoS.AT_MOST_ONCE
            && channel.isActive()
            && !(channel.isWritable() && retained.isEmpty())) {
          retained.add(() -> context.writeAndFlush(packet, promise));
          return;
        }
      }
      context.write(packet, promise);
    }

    private void watch(int id, GroupMessage message) {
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
      if (event instanceof PublishDroppedEvent dropped) {
        QueueAdapter.onExpired(dropped.getMessage());
      }
      context.fireUserEventTriggered(event);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      while (channel.isWritable() && !retained.isEmpty()) {
        retained.remove().run();
      }
      context.fireChannelWritabilityChanged();
    }
  }

  private final class Handler extends ChannelDuplexHandler {
    private final PacketGuard guard;

    /** By packet id: for each filter of a SUBSCRIBE that went on in part, why it did not. */
    private final Map<Integer, List<@Nullable Refusal>> refusedFilters = new HashMap<>();

    /** By packet id: the filters of a SUBSCRIBE that went on. */
    private final Map<Integer, List<Topic>> requested = new HashMap<>();

    /** Packet ids that we released on the client's behalf, whose PUBCOMP it must not get. */
    private final Set<Integer> released = new HashSet<>();

    private boolean flushPending;

    Handler(PacketGuard guard) {
      this.guard = guard;
    }

    /**
     * The broker flushes each acknowledgement, and the relay answers in batches. What the thread
     * has in hand leaves in one TLS record and one system call, and nothing waits for more.
     */
    @Override
    public void flush(ChannelHandlerContext context) {
      if (!flushPending) {
        flushPending = true;
        execute(
            () -> {
              flushPending = false;
              context.flush();
            });
      }
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
      context.flush();
      context.close(promise);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object packet) {
      if (!closing) {
        runOrClose(() -> decide(context, packet));
      }
    }

    @Override
    public void read(ChannelHandlerContext context) {
      // The broker resumes reading after each SUBACK, whoever had paused it.
      if (readingPaused) {
        channel.config().setAutoRead(false);
      } else {
        context.read();
      }
    }

    private void decide(ChannelHandlerContext context, Object packet) {
      if (packet instanceof PUBLISH publish) {
        guard.onPublish(new InboundPacket(context, publish, released));
      } else if (packet instanceof SUBSCRIBE subscribe) {
        readSubscribe(context, subscribe);
      } else if (packet instanceof DISCONNECT) {
        guard.onLeaving(() -> context.fireChannelRead(packet));
      } else if (!acknowledgesUnsent(packet)) {
        if (packet instanceof PINGREQ) {
          guard.onPing();
        }
        if (!closing) {
          context.fireChannelRead(packet);
        }
      }
    }

    /** HiveMQ would take it, so a member could delete messages that it may not have. */
    private boolean acknowledgesUnsent(Object packet) {
      return (packet instanceof PUBACK || packet instanceof PUBREC || packet instanceof PUBCOMP)
          && unsent.contains(((MessageWithID) packet).getPacketIdentifier());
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
        answer(context, withRefusals(new SUBACK(id, List.of()), refusals));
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
              .map(
                  refusal ->
                      refusal == null ? granted.next() : Mqtt5SubAckReasonCode.NOT_AUTHORIZED)
              .toList();
      List<Refusal> distinct = refusals.stream().flatMap(Stream::ofNullable).distinct().toList();
      String causes = distinct.stream().map(Refusal::cause).collect(Collectors.joining("; "));
      return new SUBACK(answer.getPacketIdentifier(), codes, causes, reasonsOf(distinct.stream()));
    }

    @Override
    public void write(ChannelHandlerContext context, Object packet, ChannelPromise promise) {
      if (packet instanceof PUBLISH publish) {
        DeliveryPacket delivery = new DeliveryPacket(context, publish, promise);
        runOrClose(isOpen() ? () -> guard.onDelivery(delivery) : delivery::keepQueued);
      } else if (packet instanceof SUBACK answer) {
        runOrClose(() -> writeSubAck(context, answer, promise));
      } else if (packet instanceof AUTH answer
          && answer.getReasonCode() == Mqtt5AuthReasonCode.SUCCESS) {
        runOrClose(() -> tellOfOverflow(guard, answer, true));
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
        runOrClose(() -> guard.onLeaving(channel::close));
      } else {
        context.fireUserEventTriggered(event);
      }
    }
  }

  private abstract static class PublishPacket implements Message {
    final ChannelHandlerContext context;
    final PUBLISH publish;

    PublishPacket(ChannelHandlerContext context, PUBLISH publish) {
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

  private final class InboundPacket extends PublishPacket implements Message.Inbound {
    private final Set<Integer> released;
    private @Nullable String author;

    InboundPacket(ChannelHandlerContext context, PUBLISH publish, Set<Integer> released) {
      super(context, publish);
      this.released = released;
    }

    @Override
    public boolean isHeartbeat() {
      return valueIn(publish.getUserProperties(), SealedMqtt.HEARTBEAT_PROPERTY) != null;
    }

    @Override
    public void setAuthor(String encodedAuthor) {
      author = encodedAuthor;
    }

    @Override
    public void acceptPlain() {
      context.fireChannelRead(plainCopy(publish, author));
    }

    @Override
    public void acceptAs(byte[] payload, String sealedProperty) {
      if (isOpen()) {
        context.fireChannelRead(sealedCopy(publish, payload, sealedProperty, author));
      }
    }

    @Override
    public void consume() {
      int id = publish.getPacketIdentifier();
      switch (publish.getQoS()) {
        case AT_MOST_ONCE -> {}
        case AT_LEAST_ONCE -> answer(context, new PUBACK(id));
        case EXACTLY_ONCE -> answer(context, new PUBREC(id));
      }
    }

    @Override
    public void refuse(Refusal refusal) {
      int id = publish.getPacketIdentifier();
      String code = refusal.code().name();
      switch (isMqtt5() ? publish.getQoS() : QoS.AT_MOST_ONCE) {
        case AT_MOST_ONCE -> disconnect(refusal);
        case AT_LEAST_ONCE ->
            answer(
                context,
                new PUBACK(
                    id,
                    Mqtt5PubAckReasonCode.valueOf(code),
                    refusal.cause(),
                    reasonsOf(Stream.of(refusal))));
        case EXACTLY_ONCE -> {
          // The broker may have taken the first copy. No PUBREL follows a refusal, so it would keep
          // the packet id, and acknowledge and drop the next message that has it.
          if (publish.isDuplicateDelivery() && released.add(id)) {
            context.fireChannelRead(new PUBREL(id));
          }
          answer(
              context,
              new PUBREC(
                  id,
                  Mqtt5PubRecReasonCode.valueOf(code),
                  refusal.cause(),
                  reasonsOf(Stream.of(refusal))));
        }
      }
    }
  }

  private final class DeliveryPacket extends PublishPacket implements Message.Delivery {
    private final ChannelPromise promise;
    private final @Nullable GroupMessage ofGroup;

    DeliveryPacket(ChannelHandlerContext context, PUBLISH publish, ChannelPromise promise) {
      super(context, publish);
      this.promise = promise;
      ofGroup = groupMessages.isEmpty() ? null : groupMessages.remove(promise);
    }

    @Override
    public @Nullable GroupMessage ofGroup() {
      return ofGroup;
    }

    @Override
    public @Nullable String sealedProperty() {
      return valueIn(publish.getUserProperties(), SealedMqtt.SEALED_PROPERTY);
    }

    @Override
    public @Nullable String author() {
      return valueIn(publish.getUserProperties(), AUTHOR_PROPERTY);
    }

    @Override
    public long createdAtMillis() {
      return publish.getTimestamp();
    }

    @Override
    public void send() {
      unsent.remove(publish.getPacketIdentifier());
      context.write(plainCopy(publish, null), promise);
    }

    @Override
    public void sendAs(byte[] payload, String sealedProperty) {
      if (isOpen()) {
        unsent.remove(publish.getPacketIdentifier());
        context.write(sealedCopy(publish, payload, sealedProperty, null), promise);
        context.channel().flush();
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

  private static final class WillPacket implements Message.Will {
    private final MqttWillPublish will;
    private volatile @Nullable String author;

    WillPacket(MqttWillPublish will) {
      this.will = will;
    }

    @Override
    public String topic() {
      return will.getTopic();
    }

    @Override
    public int qos() {
      return will.getQos().getQosNumber();
    }

    @Override
    public void setAuthor(String encodedAuthor) {
      author = encodedAuthor;
    }

    @Override
    public byte[] payload() {
      return requireNonNullElse(will.getPayload(), new byte[0]);
    }

    @Override
    public boolean retain() {
      return will.isRetain();
    }

    @Override
    public void keepPlain() {
      set(Fields.WILL_PROPERTIES, will, plainProperties(will.getUserProperties(), author));
    }

    @Override
    public void replace(byte[] payload, String sealedProperty) {
      will.setPayload(payload);
      set(Fields.WILL_PROPERTIES, will, sealedProperties(sealedProperty, author));
    }
  }
}

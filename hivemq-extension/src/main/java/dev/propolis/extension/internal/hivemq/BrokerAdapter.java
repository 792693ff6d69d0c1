package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNull;

import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.netty.ChannelHandlerNames;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extensions.client.parameter.ClientInformationImpl;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.disconnect.DISCONNECT;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.wire.Printable;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.handler.ssl.SslHandler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection as HiveMQ has it.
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
  private final Egress egress = new Egress();
  private boolean closing;
  private boolean readingPaused;

  private int unwrittenAnswers;

  /** Equal for the connections of one event loop. */
  private record LoopThread(Executor loop) implements Executor {
    @Override
    public void execute(Runnable task) {
      try {
        loop.execute(task);
      } catch (RejectedExecutionException e) {
        LOG.debug("The broker is shutting down, and has closed its connections", e);
      }
    }
  }

  private BrokerAdapter(Channel channel, String clientId) {
    this.channel = channel;
    this.clientId = clientId;
  }

  public static Connection of(ConnectionInformation information, String clientId) {
    try {
      return new BrokerAdapter(
          (Channel) PrivateFields.CHANNEL.get(information.getConnectionAttributeStore()), clientId);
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
    PrivateFields.set(PrivateFields.CLIENT_ID, requireNonNull(context.getAuthConnect()), assigned);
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
    QueueWatch queue = new QueueWatch();
    channel.closeFuture().addListener(closed -> queue.onClosed());
    // Otherwise the client's FIN takes the pipeline down while its last publishes are in the TEE.
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    try {
      channel
          .pipeline()
          .addBefore(
              ChannelHandlerNames.INTERCEPTOR_HANDLER,
              HANDLER_NAME,
              new GuardHandler(this, queue, guard))
          .addBefore(HANDLER_NAME, null, egress)
          .addBefore(
              ChannelHandlerNames.PLUGIN_INITIALIZER_HANDLER, null, new ConnackWatch(this, guard))
          .addAfter(ChannelHandlerNames.MESSAGE_EXPIRY_HANDLER, null, queue);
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
    thread().execute(() -> runOrClose(task));
  }

  @Override
  public Executor thread() {
    return new LoopThread(channel.eventLoop());
  }

  @Override
  public void beforeNextPacket(Runnable step) {
    egress.beforeNextPacket(() -> runOrClose(step), thread());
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
              PacketForms.atMostOnce(message.getKey())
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
                  PacketForms.reasonsOf(Stream.of(refusal)),
                  null,
                  DISCONNECT.SESSION_EXPIRY_NOT_SET))
          .addListener(ChannelFutureListener.CLOSE);
      // A client that has stopped reading would hold that write for ever.
      schedule(channel::close, DISCONNECT_GRACE);
    }
  }

  /** Writes an answer of our own. A client that reads none cannot make them pile up. */
  void answer(ChannelHandlerContext context, Object packet) {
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

  boolean isClosing() {
    return closing;
  }

  boolean isReadingPaused() {
    return readingPaused;
  }

  @Override
  public void runOrClose(Runnable task) {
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
}

package dev.propolis.proxy.internal.device;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.support.SerialExecutor;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.proxy.internal.login.Logins;
import dev.propolis.proxy.internal.status.Status;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The life of one local connection, which is one connection to the broker: when either ends, so
 * does the other. Nothing here blocks the network thread.
 */
final class Device implements SessionOwners.Owner {

  private static final Duration TIME_TO_DRAIN = Duration.ofSeconds(30);
  private static final Goodbye WITH_WILL = new Goodbye(true, null);

  /** The parts that exist once the broker has accepted the session. */
  private record Connected(
      Upstream upstream, Publishes publishes, Subscribes subscribes, Deliveries deliveries) {}

  private interface Request {
    void run() throws IOException;
  }

  private final Channel channel;
  private final Connect connect;
  private final Devices devices;
  private final ReadGate gate;
  private final Answers answers;
  private final Status status;

  /** Its packets in their order. Acknowledgements go apart, since a request can wait for one. */
  private final Executor requests = new SerialExecutor();

  private final Executor acknowledgements = new SerialExecutor();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** What has come before CONNACK. Only the network thread uses these three. */
  private final List<Consumer<Connected>> early = new ArrayList<>();

  private @Nullable Connected connected;
  private boolean leaving;

  private volatile String name;

  /** Whether it has broken a rule, so that no later packet counts. */
  private volatile boolean broken;

  Device(Channel channel, Connect connect, Devices devices, ReadGate gate) {
    this.channel = channel;
    this.connect = connect;
    this.devices = devices;
    this.gate = gate;
    answers =
        new Answers(
            channel,
            connect,
            () -> {
              gate.discard();
              onClosed();
            });
    status = devices.status;
    name = address().getHostAddress();
  }

  void start(Runnable onLoggedIn) {
    try {
      ConnectSettings settings = connect.forBroker(devices.maxEnvelopeSize());
      var unused =
          devices
              .logins
              .check(connect.login(address()), channel::isActive)
              .whenCompleteAsync(
                  (login, failure) -> {
                    if (failure == null) {
                      onLoggedIn.run();
                      open(login, settings);
                    } else {
                      refuseLogin(requireNonNullElse(failure.getCause(), failure));
                    }
                  },
                  requests);
    } catch (Refusal | PropolisException e) {
      refuse(Refusal.of(e));
    }
  }

  /** Closes the local connection, which ends the broker's too. */
  void end(Refusal cause) {
    if (answers.isOpen()) {
      status.log(name, cause.reason());
      answers.end(cause);
    }
  }

  @Override
  public CompletableFuture<Void> evict(Refusal cause) {
    end(cause);
    return ended;
  }

  void onPacket(MqttMessage packet) {
    if (packet instanceof MqttPublishMessage publish) {
      onPublish(
          new Publishes.Packet(
              publish.fixedHeader(),
              publish.variableHeader(),
              ByteBufUtil.getBytes(publish.payload())));
    } else if (packet instanceof MqttSubscribeMessage subscribe) {
      inTurn(
          requests,
          packet,
          parts ->
              parts
                  .deliveries()
                  .holdDuring(() -> request(() -> parts.subscribes().subscribe(subscribe))));
    } else if (packet instanceof MqttUnsubscribeMessage unsubscribe) {
      inTurn(requests, packet, parts -> request(() -> parts.subscribes().unsubscribe(unsubscribe)));
    } else {
      switch (packet.fixedHeader().messageType()) {
        case PINGREQ -> inTurn(acknowledgements, packet, parts -> answers.pingResponse());
        case PUBACK, PUBREC ->
            inTurn(
                acknowledgements,
                packet,
                parts ->
                    parts
                        .deliveries()
                        .onAcknowledged(
                            idOf(packet),
                            packet.variableHeader()
                                    instanceof MqttPubReplyMessageVariableHeader header
                                ? Byte.toUnsignedInt(header.reasonCode())
                                : 0));
        case PUBREL ->
            inTurn(acknowledgements, packet, parts -> parts.publishes().onRelease(idOf(packet)));
        case PUBCOMP ->
            inTurn(
                acknowledgements,
                packet,
                parts -> {
                  if (parts.deliveries().onComplete(idOf(packet))) {
                    parts.upstream().broker().complete(idOf(packet));
                  }
                });
        case DISCONNECT -> onDisconnect(packet);
        default ->
            onBadPacket(
                new Refusal(
                    Refusal.PROTOCOL_ERROR,
                    packet.fixedHeader().messageType() + " is not expected"));
      }
    }
  }

  void onBadPacket(Refusal fault) {
    onceConnected(parts -> requests.execute(() -> end(fault)));
    onClosed();
  }

  void onClosed() {
    leave(WITH_WILL);
  }

  private void open(Logins.Accepted login, ConnectSettings settings) {
    String clientId = login.clientId();
    name = clientId;

    var unused = ended.thenRun(() -> devices.owners.onEnded(clientId, this));
    unused = ended.thenRun(gate::onEnded);
    Deliveries deliveries = new Deliveries(clientId, connect, answers, devices.provenance, status);
    try {
      devices.owners.takeOver(clientId, this);
      devices.leavingSources.ended(login.principal()).join();
      Upstream upstream = devices.connect(login, settings, deliveries, this::onStopped);
      devices.sharedClients.add(
          upstream.session().principal(), upstream.session().sources()::onShared);
      Publishes publishes =
          new Publishes(
              upstream,
              answers,
              connect.mqtt5,
              gate::isPaused,
              failure -> end(Refusal.of(failure)),
              status);
      status.onConnect(0);
      answers.accept(
          upstream.connAck().isSessionPresent(),
          connect.answer(upstream.connAck(), devices.maxPacketSize));
      channel
          .eventLoop()
          .execute(
              () ->
                  onConnected(
                      new Connected(
                          upstream,
                          publishes,
                          new Subscribes(upstream, answers, status),
                          deliveries)));
    } catch (IOException | RuntimeException e) {
      refuse(Refusal.of(e));
      deliveries.close();
    } finally {
      deliveries.onConnectAnswered();
    }
  }

  private void onConnected(Connected parts) {
    long millis = connect.keepAliveUnder(parts.upstream().connAck()).toMillis();
    if (channel.isActive()) {
      // MQTT 5 section 3.1.2.10. It counts bytes, so that a large packet may take its time.
      channel
          .pipeline()
          .addFirst(new IdleStateHandler(millis * 3 / 2, 0, 0, TimeUnit.MILLISECONDS));
    }
    gate.onLoggedIn(parts.publishes()::onPaused);
    connected = parts;
    early.forEach(step -> step.accept(parts));
    early.clear();
  }

  /** A stranger learns nothing of the authorization server. */
  private void refuseLogin(Throwable failure) {
    if (failure instanceof Logins.TooManyFailures) {
      refuse(new Refusal(Refusal.CONNECTION_RATE_EXCEEDED, String.valueOf(failure.getMessage())));
      return;
    }
    PropolisException cause = Failures.translate(failure);
    status.log(name, String.valueOf(cause.getMessage()));
    answers.end(
        counted(
            cause.kind() == PropolisException.Kind.TOKEN_REFUSED
                ? new Refusal(
                    Refusal.BAD_LOGIN,
                    "the User Name and Password must be the name and secret of a client")
                : new Refusal(
                    Refusal.SERVER_UNAVAILABLE,
                    "the proxy cannot get a token; its log has the cause")));
  }

  private void refuse(Refusal refusal) {
    evict(counted(refusal)).complete(null);
  }

  private Refusal counted(Refusal refusal) {
    status.onConnect(refusal.code);
    return refusal;
  }

  private void onStopped(PropolisException cause) {
    end(Refusal.of(cause));
  }

  private void onPublish(Publishes.Packet packet) {
    Runnable done = gate.hold(packet.fixed().remainingLength());
    onceConnected(
        parts -> {
          try {
            if (!parts.publishes().admit(packet)) {
              done.run();
              return;
            }
          } catch (Refusal fault) {
            onBadPacket(fault);
            return;
          }
          requests.execute(
              () ->
                  request(
                      () -> {
                        var unused = parts.publishes().take(packet).thenRun(done);
                      }));
        });
  }

  private void inTurn(Executor executor, MqttMessage packet, Consumer<Connected> step) {
    Runnable done = gate.hold(packet.fixedHeader().remainingLength());
    onceConnected(
        parts ->
            executor.execute(
                () -> {
                  request(() -> step.accept(parts));
                  done.run();
                }));
  }

  private void request(Request step) {
    try {
      if (!broken) {
        step.run();
      }
    } catch (IOException | RuntimeException e) {
      broken = true;
      end(Refusal.of(e));
    }
  }

  private void onceConnected(Consumer<Connected> step) {
    if (leaving) {
      return;
    }
    if (connected == null) {
      early.add(step);
    } else {
      step.accept(connected);
    }
  }

  private void onDisconnect(MqttMessage packet) {
    if (!(packet.variableHeader() instanceof MqttReasonCodeAndPropertiesVariableHeader header)) {
      leave(Goodbye.NORMAL);
      return;
    }
    OptionalLong expiry =
        new PacketProperties(header.properties()).number(MqttPropertyType.SESSION_EXPIRY_INTERVAL);
    if (connect.sessionExpiry.isZero() && expiry.orElse(0) != 0) {
      onBadPacket(
          new Refusal(
              Refusal.PROTOCOL_ERROR,
              "DISCONNECT cannot make a session last that CONNECT did not"));
    } else {
      // MQTT 5 section 3.1.2.5: only a normal disconnection discards the Will.
      leave(
          new Goodbye(
              header.reasonCode() != 0,
              expiry.isPresent() ? Duration.ofSeconds(expiry.getAsLong()) : null));
    }
  }

  /** Says goodbye to the broker, behind all that the device has sent. */
  private void leave(Goodbye goodbye) {
    onceConnected(
        parts -> {
          Session session = parts.upstream().session();
          if (session.sources().hasStreams()) {
            var unused = ended.thenRun(devices.leavingSources.add(session.principal()));
          }
          // The time runs from now, since a request can hang for as long as the broker leaves it
          // unanswered.
          CompletableFuture<Void> drained =
              new CompletableFuture<Void>()
                  .completeOnTimeout(null, TIME_TO_DRAIN.toMillis(), TimeUnit.MILLISECONDS);
          CompletableFuture<Void> disconnected =
              drained.thenComposeAsync(
                  done -> session.disconnect(unlessBroken(goodbye)), Threads.POOL);
          acknowledgements.execute(
              () ->
                  requests.execute(
                      () -> {
                        parts.publishes().drain();
                        drained.complete(null);
                        var unused =
                            disconnected.whenCompleteAsync(
                                (done, failure) -> onDisconnected(parts, unlessBroken(goodbye)),
                                requests);
                      }));
        });
    leaving = true;
  }

  private Goodbye unlessBroken(Goodbye goodbye) {
    return broken ? WITH_WILL : goodbye;
  }

  private void onDisconnected(Connected parts, Goodbye goodbye) {
    try {
      devices.sharedClients.remove(parts.upstream().session().principal());
      devices.standIns.onLeft(parts.upstream().session(), parts.upstream().login());
      parts.deliveries().close();
      parts
          .upstream()
          .folder()
          .close(requireNonNullElse(goodbye.sessionExpiry(), connect.sessionExpiry));
    } catch (IOException e) {
      status.log(name, Refusal.of(e).reason());
    } finally {
      answers.close();
      status.onLeft();
      ended.complete(null);
    }
  }

  private InetAddress address() {
    return ((InetSocketAddress) channel.remoteAddress()).getAddress();
  }

  private static int idOf(MqttMessage packet) {
    return ((MqttMessageIdVariableHeader) packet.variableHeader()).messageId();
  }
}

package dev.propolis.client.internal.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.hivemq.client.internal.mqtt.MqttClientConfig;
import com.hivemq.client.internal.mqtt.MqttClientTransportConfigImpl;
import com.hivemq.client.internal.mqtt.MqttRxClient;
import com.hivemq.client.internal.mqtt.codec.decoder.MqttDecoder;
import com.hivemq.client.internal.mqtt.codec.encoder.MqttEncoder;
import com.hivemq.client.internal.mqtt.datatypes.MqttClientIdentifierImpl;
import com.hivemq.client.internal.mqtt.datatypes.MqttUtf8StringImpl;
import com.hivemq.client.internal.mqtt.handler.publish.incoming.MqttGlobalIncomingPublishFlowable;
import com.hivemq.client.internal.mqtt.handler.publish.outgoing.MqttAckSingle;
import com.hivemq.client.internal.mqtt.message.connect.MqttConnect;
import com.hivemq.client.internal.mqtt.message.connect.connack.mqtt3.Mqtt3ConnAckView;
import com.hivemq.client.internal.mqtt.message.connect.mqtt3.Mqtt3ConnectView;
import com.hivemq.client.internal.mqtt.message.ping.MqttPingResp;
import com.hivemq.client.internal.mqtt.message.publish.MqttPublish;
import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.MqttVersion;
import com.hivemq.client.mqtt.datatypes.MqttUtf8String;
import com.hivemq.client.mqtt.exceptions.ConnectionClosedException;
import com.hivemq.client.mqtt.lifecycle.MqttClientConnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttClientReconnector;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt3.lifecycle.Mqtt3ClientConnectedContext;
import com.hivemq.client.mqtt.mqtt3.lifecycle.Mqtt3ClientReconnector;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperty;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientConnectedContext;
import com.hivemq.client.mqtt.mqtt5.lifecycle.Mqtt5ClientReconnector;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5SimpleAuth;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5PublishResult;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.e2e.ClientHelloExtension;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ThreadPerTaskExecutor;
import io.reactivex.Flowable;
import io.reactivex.Single;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Gets from the HiveMQ MQTT client what it has no public hook for: our TLS engine, MQTT 3.1.1
 * behind its MQTT 5 interface, and messages without a detour over its scheduler. This is the only
 * class that touches that client's internals. An instance serves one MQTT client.
 */
public final class Transport {

  // The MQTT client keeps its threads until a session expires, which must not keep the JVM alive.
  private static final Executor NETWORK_THREADS =
      new ThreadPerTaskExecutor(new DefaultThreadFactory("propolis-network", true));

  private final Route route;
  private final Addresses addresses;
  private volatile @Nullable ExportingSession session;
  private volatile @Nullable Channel channel;
  private volatile Runnable afterHandshake = () -> {};

  Transport(Route route, Addresses addresses) {
    this.route = route;
    this.addresses = addresses;
  }

  private Transport(Route route) {
    this(route, new Addresses(route.network()));
  }

  /** For a caller that speaks MQTT 5, and makes its own CONNECT. */
  public Transport(
      InetSocketAddress broker,
      TrustManager[] trust,
      List<Exporter> exporters,
      ProofMethod proofMethod) {
    this(new Route(broker, ServerTrust.of(trust), List.of(), exporters, proofMethod, false));
  }

  /** Returns an MQTT client for the broker, with whatever {@code options} sets. */
  public Mqtt5AsyncClient newClient(UnaryOperator<Mqtt5ClientBuilder> options) {

    Mqtt5AsyncClient built =
        options
            .apply(
                Mqtt5Client.builder()
                    .transportConfig(toCurrentAddress())
                    .executorConfig()
                    .nettyExecutor(NETWORK_THREADS)
                    .applyExecutorConfig())
            .addConnectedListener(context -> onConnected())
            .buildAsync();
    try {
      Mqtt5AsyncClient client = route.mqtt311() ? asMqtt311(configOf(built)) : built;
      secure(client, Handshakes.anonymous(route, null));
      return client;
    } catch (ClassCastException | LinkageError e) {
      throw new PropolisException(
          PropolisException.Kind.INVALID,
          "this version of the HiveMQ MQTT client is not supported; use 1.4.2",
          e);
    }
  }

  private MqttClientTransportConfig toCurrentAddress() {
    return route.network().to(addresses.current(), (host, established) -> adopt(established));
  }

  /** Returns the exchange that proves possession of whatever token {@code credentials} gives. */
  public AceMechanism mechanism(Supplier<Credentials> credentials) {
    return mechanism(credentials, hints -> {});
  }

  private AceMechanism mechanism(
      Supplier<Credentials> credentials, Consumer<Mqtt5UserProperties> hints) {
    return new AceMechanism(
        credentials,
        route.proofMethod() == ProofMethod.EXPORTER ? () -> export(Handshakes.ACE_EXPORTER) : null,
        hints,
        this::holdPacketsBehindConnAck,
        route.network().connAckMillis());
  }

  /**
   * With an Authentication Method, the MQTT client acts on CONNACK only in a later task, and ends
   * the connection over any packet that came in the same read: a queued message, or an offer.
   */
  private void holdPacketsBehindConnAck() {
    Channel current = channel;
    if (current != null) {
      PacketHold.start(current.pipeline(), MqttDecoder.NAME);
    }
  }

  private void onConnected() {
    Channel current = channel;
    // A channel that has closed meanwhile has no handlers left.
    if (current != null && current.pipeline().get(MqttEncoder.NAME) != null) {
      // Packets that are ready together then share a TLS record and a system call.
      current
          .pipeline()
          .addBefore(
              MqttEncoder.NAME,
              null,
              new FlushConsolidationHandler(
                  FlushConsolidationHandler.DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES,
                  /* consolidateWhenNoReadInProgress= */ true));

      PacketHold.release(current.pipeline(), MqttDecoder.NAME);
    }
  }

  /** Stops or resumes reading from the broker, on the current connection. */
  public void pauseReading(boolean paused) {
    Channel current = channel;
    if (current != null) {
      ReadPause.set(current, paused, MqttDecoder.NAME, MqttPingResp.INSTANCE);
    }
  }

  /** Closes the connection without a DISCONNECT. */
  public CompletableFuture<Void> abort() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    requireNonNull(channel).close().addListener(done -> closed.complete(null));
    return closed;
  }

  private SslContext notingChannel(SslContext tls) {
    return new DelegatingSslContext(tls) {
      @Override
      protected void initEngine(SSLEngine engine) {}

      @Override
      protected void initHandler(SslHandler handler) {
        handler.handshakeFuture().addListener(done -> channel = handler.handshakeFuture().getNow());
      }
    };
  }

  /**
   * Readies the client's next connection to prove possession, and starts its CONNECT.
   *
   * @param presented gives the credentials for this CONNECT, and later for each re-authentication
   * @param hints gets the User Properties of the broker's answers to those
   */
  public Mqtt5ConnectBuilder authenticate(
      Mqtt5AsyncClient client,
      String clientId,
      Supplier<Credentials> presented,
      Consumer<Mqtt5UserProperties> hints,
      @Nullable ClientHelloExtension clientHello) {
    AccessToken token = presented.get().access();
    configOf(client).setClientIdentifier(MqttClientIdentifierImpl.of(clientId));
    // Another address makes the MQTT client drop its TLS context, so ours is set after it.
    configOf(client).setCurrentTransportConfig((MqttClientTransportConfigImpl) toCurrentAddress());
    secure(client, notingChannel(Handshakes.proving(route, token, clientHello)));
    afterHandshake = () -> {};
    if (token == null) {
      return logIn(requireNonNull(route.tokenless()));
    } else if (route.provesInHandshake()) {
      return Mqtt5Connect.builder();
    } else if (!route.mqtt311()) {
      return Mqtt5Connect.builder().enhancedAuth(mechanism(presented, hints));
    }
    // The packet is made before there is an exporter value, but it shares this array.
    byte[] proof = new byte[token.key().proofSize()];
    afterHandshake =
        () ->
            System.arraycopy(
                token.key().prove(export(Handshakes.ACE_EXPORTER)), 0, proof, 0, proof.length);
    return Mqtt5Connect.builder()
        .simpleAuth(
            Mqtt5SimpleAuth.builder()
                .username(AuthenticationData.userName(token.value()))
                .password(ByteBuffer.wrap(proof))
                .build());
  }

  private static Mqtt5ConnectBuilder logIn(Route.Tokenless login) {
    return login.user() == null || login.password() == null
        ? Mqtt5Connect.builder()
        : Mqtt5Connect.builder()
            .simpleAuth(
                Mqtt5SimpleAuth.builder()
                    .username(login.user())
                    .password(login.password().getBytes(UTF_8))
                    .build());
  }

  /**
   * Returns the property that ties the offer in the next ClientHello to its connection. Call it
   * after {@link #authenticate}.
   */
  public Mqtt5UserProperty offerProof(Signer owner) {
    // As with the Password of MQTT 3.1.1, the packet shares this array.
    byte[] text = Base64Url.encode(new byte[owner.signatureSize()]).getBytes(US_ASCII);
    afterHandshake =
        () -> {
          byte[] proof =
              Base64Url.encode(ClientHelloExtension.prove(owner, export(Handshakes.ACE_EXPORTER)))
                  .getBytes(US_ASCII);
          System.arraycopy(proof, 0, text, 0, text.length);
        };
    return Mqtt5UserProperty.of(
        MqttUtf8String.of(ClientHelloExtension.PROOF_PROPERTY),
        requireNonNull(MqttUtf8StringImpl.of(text)));
  }

  /** Whether the broker has answered the ClientHello extension in the last handshake. */
  public boolean extensionWasTaken() {
    return established().helloExtension().isPresent();
  }

  public byte[] export(Exporter exporter) {
    return established().export(exporter);
  }

  /** Returns the certificate that the broker has shown in the last handshake. */
  public X509Certificate brokerCertificate() {
    try {
      return (X509Certificate) established().getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException e) {
      throw Failures.translate(e);
    }
  }

  private ExportingSession established() {
    return requireNonNull(session, "no TLS handshake has completed");
  }

  /**
   * Our engine has checked the chain and the host name by now. A session from any other engine
   * means that the MQTT client has dropped our context, and with it those checks.
   */
  private boolean adopt(SSLSession established) {
    session = established instanceof ExportingSession ours ? ours : null;
    if (session != null) {
      afterHandshake.run();
    }
    return session != null;
  }

  /** Publishes, and answers on the network thread. A refusal is a failure. */
  static Single<Mqtt5PublishResult> publish(Mqtt5AsyncClient client, Mqtt5Publish packet) {
    return new MqttAckSingle(configOf(client), (MqttPublish) packet);
  }

  /** Returns all messages as they reach the network thread. Each must be acknowledged. */
  static Flowable<Mqtt5Publish> publishes(Mqtt5AsyncClient client) {
    return new MqttGlobalIncomingPublishFlowable(
        MqttGlobalPublishFilter.ALL, configOf(client), /* manualAcknowledgement= */ true);
  }

  /** Sets the TLS of the client's next connection. */
  static void secure(Mqtt5AsyncClient client, SslContext tls) {
    configOf(client).setCurrentSslContext(tls);
  }

  /**
   * Fails the publishes that the client would send again, as they were, in a resumed session. Only
   * for its network thread, between connections.
   */
  public static void withdrawPublishes(Mqtt5AsyncClient client) {
    configOf(client)
        .getClientComponent()
        .outgoingQosHandler()
        .onSessionEnd(
            new ConnectionClosedException("it ended before the message was acknowledged"));
  }

  public static Mqtt5ConnAck connAckOf(MqttClientConnectedContext context) {
    return context instanceof Mqtt3ClientConnectedContext old
        ? ((Mqtt3ConnAckView) old.getConnAck()).getDelegate()
        : ((Mqtt5ClientConnectedContext) context).getConnAck();
  }

  public static Throwable causeOf(MqttClientDisconnectedContext context) {
    return context.getCause() instanceof Mqtt3ConnAckException old
        ? new Mqtt5ConnAckException(
            ((Mqtt3ConnAckView) old.getMqttMessage()).getDelegate(), "refused")
        : context.getCause();
  }

  /** Has the reconnect go where {@link #authenticate} has prepared it, and so keep our TLS. */
  public static void reconnectWith(
      Mqtt5AsyncClient client, MqttClientReconnector reconnector, Mqtt5Connect connect) {
    reconnector.transportConfig(configOf(client).getCurrentTransportConfig());
    if (reconnector instanceof Mqtt3ClientReconnector old) {
      old.connect(Mqtt3ConnectView.of((MqttConnect) connect));
    } else {
      ((Mqtt5ClientReconnector) reconnector).connect(connect);
    }
  }

  /** The client's own MQTT 3 interface is a view of just this. */
  private static Mqtt5AsyncClient asMqtt311(MqttClientConfig config) {
    return new MqttRxClient(
            new MqttClientConfig(
                MqttVersion.MQTT_3_1_1,
                config.getRawClientIdentifier(),
                config.getTransportConfig(),
                config.getExecutorConfig(),
                config.getAdvancedConfig(),
                config.getConnectDefaults(),
                config.getConnectedListeners(),
                config.getDisconnectedListeners()))
        .toAsync();
  }

  private static MqttClientConfig configOf(Mqtt5AsyncClient client) {
    return (MqttClientConfig) client.getConfig();
  }
}

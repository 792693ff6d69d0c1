package dev.propolis.client.internal;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.internal.mqtt.MqttClientConfig;
import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.tls.Exporter;
import dev.propolis.tls.ExportingSession;
import dev.propolis.tls.ExportingTls;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ThreadPerTaskExecutor;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Puts our TLS engine under the HiveMQ MQTT client, which has no public hook for that. This is the
 * only class that touches that client's internals.
 */
public final class Transport {
  static final Exporter ACE_EXPORTER =
      Exporter.of(AuthenticationData.EXPORTER_LABEL, new byte[0], AuthenticationData.EXPORTER_SIZE);

  private static final long TIMEOUT_SECONDS = 30;
  // The MQTT client keeps its threads until a session expires, which must not keep the JVM alive.
  private static final Executor NETWORK_THREADS =
      new ThreadPerTaskExecutor(new DefaultThreadFactory("propolis-network", true));

  private final InetSocketAddress broker;
  private final SSLContext context;
  private final ProofMethod proofMethod;
  private volatile @Nullable ExportingSession session;

  public Transport(
      InetSocketAddress broker,
      TrustManager[] trust,
      List<Exporter> exporters,
      ProofMethod proofMethod) {
    this.broker = broker;
    this.proofMethod = proofMethod;
    ExportingTls.Builder tls = ExportingTls.builder().trustManagers(trust).export(ACE_EXPORTER);
    exporters.forEach(tls::export);
    context = tls.build();
  }

  /** Returns an MQTT client for the broker, with whatever {@code options} sets. */
  public Mqtt5AsyncClient newClient(UnaryOperator<Mqtt5ClientBuilder> options) {
    MqttClientSslConfig ssl =
        MqttClientSslConfig.builder()
            .handshakeTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
            .hostnameVerifier((host, established) -> adopt(established))
            .build();
    Mqtt5AsyncClient client =
        options
            .apply(
                Mqtt5Client.builder()
                    .serverHost(broker.getHostString())
                    .serverPort(broker.getPort())
                    .sslConfig(ssl)
                    .executorConfig()
                    .nettyExecutor(NETWORK_THREADS)
                    .applyExecutorConfig())
            .buildAsync();
    try {
      ((MqttClientConfig) client.getConfig())
          .setCurrentSslContext(
              new JdkSslContext(
                  context,
                  true,
                  null,
                  SupportedCipherSuiteFilter.INSTANCE,
                  null,
                  ClientAuth.NONE,
                  null,
                  false));
    } catch (ClassCastException | LinkageError e) {
      throw new PropolisException(
          PropolisException.Kind.INVALID,
          "this version of the HiveMQ MQTT client is not supported; use 1.4.2",
          e);
    }
    return client;
  }

  /** Returns the exchange that proves possession of whatever token {@code credentials} gives. */
  public AceMechanism mechanism(Supplier<Credentials> credentials) {
    return new AceMechanism(
        credentials, proofMethod == ProofMethod.EXPORTER ? () -> export(ACE_EXPORTER) : null);
  }

  byte[] export(Exporter exporter) {
    return requireNonNull(session, "no TLS handshake has completed").export(exporter);
  }

  /**
   * Our engine has checked the chain and the host name by now. A session from any other engine
   * means that the MQTT client has dropped our context, and with it those checks.
   */
  private boolean adopt(SSLSession established) {
    session = established instanceof ExportingSession ours ? ours : null;
    return session != null;
  }
}

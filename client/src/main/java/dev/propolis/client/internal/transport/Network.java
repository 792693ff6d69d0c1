package dev.propolis.client.internal.transport;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfigBuilder;
import com.hivemq.client.mqtt.MqttProxyProtocol;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.HostnameVerifier;
import org.jspecify.annotations.Nullable;

/**
 * What lies between a client and its broker, beside TLS.
 *
 * @param brokers the addresses of one broker, in the order in which they are tried
 * @param webSocketPath null for MQTT directly over TLS
 * @param timeout for each step of connecting, or null for the usual ones
 */
public record Network(
    List<InetSocketAddress> brokers,
    @Nullable String webSocketPath,
    @Nullable Proxy proxy,
    @Nullable Duration timeout) {
  private static final Duration USUAL_SOCKET_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration USUAL_HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration USUAL_CONNACK_TIMEOUT = Duration.ofSeconds(60);

  public static Network direct(InetSocketAddress broker) {
    return new Network(List.of(broker), null, null, null);
  }

  /** Returns the MQTT client's settings for one address. They always have TLS. */
  MqttClientTransportConfig to(InetSocketAddress broker, HostnameVerifier afterHandshake) {
    long handshakeMillis = millisOr(USUAL_HANDSHAKE_TIMEOUT);
    MqttClientTransportConfigBuilder config =
        MqttClientTransportConfig.builder()
            .serverHost(broker.getHostString())
            .serverPort(broker.getPort())
            .socketConnectTimeout(millisOr(USUAL_SOCKET_TIMEOUT), MILLISECONDS)
            .mqttConnectTimeout(connAckMillis(), MILLISECONDS)
            .sslConfig()
            .handshakeTimeout(handshakeMillis, MILLISECONDS)
            .hostnameVerifier(afterHandshake)
            .applySslConfig();
    if (webSocketPath != null) {
      config =
          config
              .webSocketConfig()
              .serverPath(webSocketPath)
              .handshakeTimeout(handshakeMillis, MILLISECONDS)
              .applyWebSocketConfig();
    }
    if (proxy != null) {
      config =
          config
              .proxyConfig()
              .protocol(
                  proxy.type() == Proxy.Type.HTTP
                      ? MqttProxyProtocol.HTTP
                      : MqttProxyProtocol.SOCKS_5)
              .address((InetSocketAddress) proxy.address())
              .handshakeTimeout(handshakeMillis, MILLISECONDS)
              .applyProxyConfig();
    }
    return config.build();
  }

  long connAckMillis() {
    return millisOr(USUAL_CONNACK_TIMEOUT);
  }

  private long millisOr(Duration usual) {
    return requireNonNullElse(timeout, usual).toMillis();
  }
}

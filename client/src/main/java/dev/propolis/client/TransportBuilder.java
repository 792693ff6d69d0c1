package dev.propolis.client;

import dev.propolis.client.internal.bootstrap.NetworkSettings;
import java.time.Duration;
import javax.net.ssl.X509KeyManager;

/**
 * Sets how a client reaches the broker and the authorization server. Every way has TLS from end to
 * end, with the same checks of the certificate and its host name.
 */
public final class TransportBuilder {
  private final PropolisClientBuilder parent;
  private final NetworkSettings settings;

  TransportBuilder(PropolisClientBuilder parent, NetworkSettings settings) {
    this.parent = parent;
    this.settings = settings;
  }

  /**
   * Sets further addresses of the same broker, which are tried in turn when one fails. The
   * certificate at each must name its host.
   *
   * @param addresses each as {@code HOST:PORT}, or {@code HOST} for port 8883
   */
  public TransportBuilder fallbackBrokers(String... addresses) {
    settings.fallbackBrokers(addresses);
    return this;
  }

  /** Speaks MQTT over a secure WebSocket at this path, such as {@code /mqtt}. */
  public TransportBuilder webSocket(String path) {
    settings.webSocket(path);
    return this;
  }

  /**
   * Reaches the broker and the authorization server through a proxy that needs no login.
   *
   * @param url {@code http://HOST:PORT} or {@code socks5://HOST:PORT}
   */
  public TransportBuilder proxy(String url) {
    settings.proxy(url);
    return this;
  }

  /**
   * Sets what chooses the certificate for a broker or an authorization server that asks for one. It
   * is asked at each handshake.
   */
  public TransportBuilder keyManager(X509KeyManager keyManager) {
    settings.keyManager(keyManager);
    return this;
  }

  /**
   * Limits each step of connecting to the broker. By default TCP has 10 seconds, each handshake 30,
   * and the CONNACK 60.
   */
  public TransportBuilder brokerTimeout(Duration timeout) {
    settings.brokerTimeout(timeout);
    return this;
  }

  /**
   * Limits connecting to the authorization server, and each read from it. The default is 20
   * seconds.
   */
  public TransportBuilder authorizationServerTimeout(Duration timeout) {
    settings.serverTimeout(timeout);
    return this;
  }

  /** Returns the client's builder, which has these settings. */
  public PropolisClientBuilder applyTransport() {
    return parent;
  }
}

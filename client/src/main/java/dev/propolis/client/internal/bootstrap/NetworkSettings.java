package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.internal.transport.Network;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Collects what a builder or a file says about the ways to the broker and the authorization server.
 */
public final class NetworkSettings {
  static final int MQTT_TLS_PORT = 8883;

  private static final Pattern PATH = Pattern.compile("/[A-Za-z0-9._~/-]{0,1023}");
  private static final Map<String, Proxy.Type> PROXY_TYPES =
      Map.of("http", Proxy.Type.HTTP, "socks5", Proxy.Type.SOCKS);

  private List<InetSocketAddress> fallbacks = List.of();
  private @Nullable String webSocketPath;
  private @Nullable Proxy proxy;
  private @Nullable X509KeyManager keyManager;
  private @Nullable Duration brokerTimeout;
  private Duration serverTimeout = HttpSettings.USUAL.timeout();

  static InetSocketAddress address(String host, int port) {
    if (host.isBlank() || !isPort(port)) {
      throw Failures.invalid("the broker needs a host, and a port from 1 to 65535");
    }
    return InetSocketAddress.createUnresolved(host, port);
  }

  public void fallbackBrokers(String... addresses) {
    fallbacks =
        Stream.of(addresses)
            .map(
                text ->
                    hostAndPort("//" + text.strip(), "a fallback broker must be HOST or HOST:PORT"))
            .map(uri -> address(hostOf(uri), uri.getPort() == -1 ? MQTT_TLS_PORT : uri.getPort()))
            .toList();
  }

  public void webSocket(String path) {
    if (!PATH.matcher(path).matches()) {
      throw Failures.invalid(
          "the WebSocket path must start with /, and have only letters, digits and ._~/-");
    }
    webSocketPath = path;
  }

  public void proxy(String url) {
    String rule = "the proxy must be http://HOST:PORT or socks5://HOST:PORT, without a login";
    URI uri = hostAndPort(url, rule);
    Proxy.Type type = uri.getScheme() == null ? null : PROXY_TYPES.get(uri.getScheme());
    if (type == null || !isPort(uri.getPort())) {
      throw Failures.invalid(rule);
    }
    proxy = new Proxy(type, InetSocketAddress.createUnresolved(hostOf(uri), uri.getPort()));
  }

  public void keyManager(X509KeyManager keyManager) {
    this.keyManager = keyManager;
  }

  public void brokerTimeout(Duration timeout) {
    brokerTimeout = Failures.checkedWait("the broker's timeout", timeout);
  }

  public void serverTimeout(Duration timeout) {
    serverTimeout = Failures.checkedWait("the authorization server's timeout", timeout);
  }

  Network toBroker(InetSocketAddress first) {
    return new Network(
        Stream.concat(Stream.of(first), fallbacks.stream()).toList(),
        webSocketPath,
        proxy,
        brokerTimeout);
  }

  HttpSettings toServer(List<KeyManager> keysOfFile) {
    return new HttpSettings(
        keyManager == null ? keysOfFile : List.of(keyManager), proxy, serverTimeout);
  }

  /** The text could hold a password, so no error quotes it. */
  private static URI hostAndPort(String text, String rule) {
    try {
      URI uri = new URI(text);
      if (uri.getHost() != null
          && uri.getUserInfo() == null
          && uri.getQuery() == null
          && uri.getFragment() == null
          && (uri.getPath().isEmpty() || uri.getPath().equals("/"))) {
        return uri;
      }
    } catch (URISyntaxException e) {
      // Its message has the text.
    }
    throw Failures.invalid(rule);
  }

  private static String hostOf(URI uri) {
    return uri.getHost().replace("[", "").replace("]", "");
  }

  private static boolean isPort(int port) {
    return port >= 1 && port <= 65_535;
  }
}

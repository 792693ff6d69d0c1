package dev.propolis.it.bridge;

import com.sun.net.httpserver.HttpServer;
import dev.propolis.it.support.Collector;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A token endpoint on loopback, and the settings with which a producer logs in by it. */
final class OAuthLogin implements AutoCloseable {
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  OAuthLogin(String token) throws IOException {
    byte[] answer = Collector.utf8("{\"access_token\":\"" + token + "\"}");
    server.createContext(
        "/token",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
          }
        });
    server.start();
  }

  String settingsFor(Kafka kafka) {
    return """
        bootstrap.servers=%s
        security.protocol=SASL_PLAINTEXT
        sasl.mechanism=OAUTHBEARER
        sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;
        sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler
        sasl.oauthbearer.token.endpoint.url=http://127.0.0.1:%d/token
        sasl.oauthbearer.client.credentials.client.id=bridge
        sasl.oauthbearer.client.credentials.client.secret=secret
        """
        .formatted(kafka.oauthAddress(), server.getAddress().getPort());
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

package dev.propolis.extension.internal.as;

import dev.propolis.extension.internal.StartException;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** The AS's endpoints that a broker uses. No call blocks. */
public final class AuthorizationServer {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final HttpClient http;
  private final HttpsUrl url;
  private final String authorization;

  private AuthorizationServer(HttpClient http, ExtensionConfig config) {
    this.http = http;
    url = config.serverUrl();
    authorization = HttpsUrl.basicAuthorization(config.audience(), config.brokerSecret());
  }

  public static AuthorizationServer of(ExtensionConfig config) throws StartException {
    try {
      SSLContext tls = PemTrust.context(PemTrust.trustManagers(config.caFile()));
      return new AuthorizationServer(
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .sslContext(tls)
              .connectTimeout(TIMEOUT)
              .build(),
          config);
    } catch (IOException e) {
      throw new StartException(String.valueOf(e.getMessage()));
    }
  }

  public CompletableFuture<byte[]> fetchJwks() {
    return send(HttpRequest.newBuilder(url.endpoint("/jwks")));
  }

  /** Returns the AS's signed answer to a relay's nonce. */
  public CompletableFuture<byte[]> fetchTime(byte[] nonce) {
    return send(
        HttpRequest.newBuilder(url.endpoint("/time"))
            .header("Authorization", authorization)
            .header("Content-Type", "application/octet-stream")
            .POST(HttpRequest.BodyPublishers.ofByteArray(nonce)));
  }

  private CompletableFuture<byte[]> send(HttpRequest.Builder request) {
    return http.sendAsync(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofByteArray())
        .orTimeout(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .thenApply(
            response -> {
              if (response.statusCode() != 200) {
                throw new CompletionException(
                    new IOException(response.uri() + " answered " + response.statusCode()));
              }
              return response.body();
            });
  }
}

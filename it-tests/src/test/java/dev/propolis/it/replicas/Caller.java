package dev.propolis.it.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLContext;

/** Calls the server on a connection of its own, and repeats a request that gets no answer, once. */
final class Caller {
  /** An answer, and whether it took a second try. */
  record Answer(int status, Map<String, Object> json, boolean retried) {
    String text(String member) {
      assertThat(status).as("%s", json).isBetween(200, 201);
      return (String) json.get(member);
    }
  }

  private static final Duration BACKOFF = Duration.ofMillis(500);

  private final HttpClient http;
  private final String url;
  private final String authorization;

  Caller(SSLContext tls, String url, String authorization) {
    this(
        HttpClient.newBuilder().sslContext(tls).version(HttpClient.Version.HTTP_1_1).build(),
        url,
        authorization);
  }

  private Caller(HttpClient http, String url, String authorization) {
    this.http = http;
    this.url = url;
    this.authorization = authorization;
  }

  /** Returns another caller on the same connection. */
  Caller as(String otherAuthorization) {
    return new Caller(http, url, otherAuthorization);
  }

  Answer send(String method, String path, Map<String, ?> body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Program.PATIENCE)
            .header("Authorization", authorization)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(JSONObjectUtils.toJSONString(body)))
            .build();
    try {
      return send(request, false);
    } catch (IOException noAnswer) {
      Thread.sleep(BACKOFF.toMillis());
      return send(request, true);
    }
  }

  private Answer send(HttpRequest request, boolean retried) throws Exception {
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    return new Answer(response.statusCode(), JSONObjectUtils.parse(response.body()), retried);
  }
}

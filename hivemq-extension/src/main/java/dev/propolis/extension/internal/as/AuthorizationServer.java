package dev.propolis.extension.internal.as;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.JsonMembers;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** The AS's endpoints that a broker uses. No call blocks. */
public final class AuthorizationServer {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Replaced whole, so that no request takes one server's secret to another. */
  private volatile Access access;

  private static final class Access {
    final HttpClient http;
    final HttpsUrl url;
    final String authorization;

    Access(ExtensionConfig config) throws StartException {
      try {
        http = PemTrust.httpClient(config.caFile(), TIMEOUT);
      } catch (IOException e) {
        throw new StartException(String.valueOf(e.getMessage()));
      }
      url = config.serverUrl();
      authorization = HttpsUrl.basicAuthorization(config.audience(), config.brokerSecret());
    }
  }

  public AuthorizationServer(ExtensionConfig config) throws StartException {
    access = new Access(config);
  }

  /** Uses another address, CA or secret from the next request on. */
  public void reconfigure(ExtensionConfig config) throws StartException {
    access = new Access(config);
  }

  public CompletableFuture<String> fetchJwks() {
    Access current = access;
    return send(current, HttpRequest.newBuilder(current.url.endpoint("/jwks")))
        .thenApply(AuthorizationServer::textOf);
  }

  /** Returns the changes after a revision, as soon as there is one or {@code wait} has passed. */
  public CompletableFuture<String> fetchFeed(long after, Duration wait) {
    return sendAuthorized(
            "/feed?after=" + after + "&wait=" + wait.toSeconds(), HttpRequest.newBuilder())
        .thenApply(AuthorizationServer::textOf);
  }

  /**
   * Returns what the AS says of a token, or nothing if it is another broker's (RFC 9200 section
   * 5.9.3).
   */
  public CompletableFuture<Optional<String>> introspect(String token) {
    return post(
            "/introspect",
            "application/x-www-form-urlencoded",
            ("token=" + URLEncoder.encode(token, UTF_8)).getBytes(UTF_8))
        .thenApply(
            response ->
                response.statusCode() == 403 ? Optional.empty() : Optional.of(textOf(response)));
  }

  /** Shows the AS which clients have had tokens for this broker. */
  public CompletableFuture<String> showTokens(String json) {
    return postJson(SeenToken.PATH, json);
  }

  /** Tells the AS who is connected and what was refused. */
  public CompletableFuture<String> report(String json) {
    return postJson(ActivityReport.PATH, json);
  }

  /** Returns the AS's signed answer to a relay's nonce. */
  public CompletableFuture<byte[]> fetchTime(byte[] nonce) {
    return post("/time", "application/octet-stream", nonce).thenApply(AuthorizationServer::bodyOf);
  }

  /** Returns a challenge for the TEE, and the ticket that goes back with its answer. */
  public CompletableFuture<String> fetchChallenge() {
    return postJson(Endorsement.CHALLENGE_PATH, "{}");
  }

  /** Returns what the AS makes of the TEE's endorsement. */
  public CompletableFuture<String> sendEndorsement(String ticket, byte[] endorsement) {
    return postJson(
        Endorsement.PATH,
        JSONObjectUtils.toJSONString(
            Map.of("ticket", ticket, "endorsement", Base64Url.encode(endorsement))));
  }

  /** Tells how this broker's queries do, and returns which it should have. */
  public CompletableFuture<String> listQueries(String reportJson) {
    return postJson("/queries", reportJson);
  }

  /**
   * Returns a query with a new grant, and its memberships after a version, or from now if that is
   * 0.
   */
  public CompletableFuture<String> fetchQuery(String name, int afterVersion) {
    return postJson(
        "/queries/" + URLEncoder.encode(name, UTF_8),
        JSONObjectUtils.toJSONString(Map.of("after", afterVersion)));
  }

  private CompletableFuture<String> postJson(String path, String json) {
    return post(path, "application/json", json.getBytes(UTF_8))
        .thenApply(AuthorizationServer::textOf);
  }

  private CompletableFuture<HttpResponse<byte[]>> post(String path, String type, byte[] body) {
    return sendAuthorized(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", type)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
  }

  private CompletableFuture<HttpResponse<byte[]>> sendAuthorized(
      String path, HttpRequest.Builder request) {
    Access current = access;
    return send(
        current,
        request.uri(current.url.endpoint(path)).header("Authorization", current.authorization));
  }

  private static CompletableFuture<HttpResponse<byte[]>> send(
      Access access, HttpRequest.Builder request) {
    return access
        .http
        .sendAsync(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofByteArray())
        .orTimeout(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  private static String textOf(HttpResponse<byte[]> response) {
    return new String(bodyOf(response), UTF_8);
  }

  private static String reasonIn(HttpResponse<byte[]> refusal) {
    try {
      return ": "
          + JsonMembers.parse(new String(refusal.body(), UTF_8), "error").text("error_description");
    } catch (FormatException e) {
      // Such as a proxy's page: the status is all that there is to say.
      return "";
    }
  }

  private static byte[] bodyOf(HttpResponse<byte[]> response) {
    if (response.statusCode() != 200) {
      throw new CompletionException(
          new IOException(
              response.uri() + " answered " + response.statusCode() + reasonIn(response)));
    }
    return response.body();
  }
}

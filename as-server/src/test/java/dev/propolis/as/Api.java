package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import tools.jackson.databind.json.JsonMapper;

/** Calls a server over HTTPS as its users do. */
final class Api {
  static final String JSON = "application/json";
  static final String ACE_JSON = "application/ace+json";
  static final String FORM = "application/x-www-form-urlencoded";
  static final String OCTETS = "application/octet-stream";

  /** A client's or a broker's credentials. */
  record Login(String name, String secret) {
    String header() {
      return HttpsUrl.basicAuthorization(name, secret);
    }
  }

  record RegisteredBroker(Login login, Secret tokenKey) {}

  final int port;
  final String adminHeader;
  private final SSLContext trust;
  private final HttpClient http;

  Api(Installation installation, int port, KeyManager... identity) throws Exception {
    this.port = port;
    adminHeader = "Bearer " + installation.adminToken;
    trust = installation.trust(identity);
    http =
        HttpClient.newBuilder()
            .sslContext(trust)
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
  }

  static String json(Object value) {
    return JsonMapper.shared().writeValueAsString(value);
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
            URI.create("https://" + Installation.LOOPBACK + ":" + port + path))
        .timeout(Duration.ofSeconds(60));
  }

  Answer send(HttpRequest.Builder request) {
    return new Answer(http.sendAsync(request.build(), BodyHandlers.ofByteArray()).join());
  }

  /** Sends a request. A null authorization or type leaves that header out. */
  Answer send(String method, String path, String authorization, String type, byte[] body) {
    HttpRequest.Builder request = request(path).method(method, BodyPublishers.ofByteArray(body));
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    if (type != null) {
      request.header("Content-Type", type);
    }
    return send(request);
  }

  Answer send(String method, String path, String authorization) {
    return send(method, path, authorization, null, new byte[0]);
  }

  SSLSocket connect() throws IOException {
    SSLSocket socket =
        (SSLSocket) trust.getSocketFactory().createSocket(Installation.LOOPBACK, port);
    socket.setSoTimeout(60_000);
    return socket;
  }

  /** Sends what an HTTP client would refuse to, and returns all that comes back. */
  String sendRaw(String request) throws IOException {
    try (SSLSocket socket = connect()) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  Answer admin(String method, String path) {
    return send(method, "/admin/v1" + path, adminHeader);
  }

  /** Sends a value as JSON, or a string as it is but with double quotes for its single ones. */
  Answer admin(String method, String path, Object body) {
    String text = body instanceof String literal ? literal.replace('\'', '"') : json(body);
    return send(method, "/admin/v1" + path, adminHeader, JSON, text.getBytes(UTF_8));
  }

  RegisteredBroker addBroker(String audience) throws FormatException {
    Answer answer = admin("POST", "/brokers", Map.of("audience", audience)).expect(201);
    return new RegisteredBroker(
        new Login(answer.text("audience"), answer.text("secret")),
        Secret.of(answer.bytes("token_key")));
  }

  Login addClient(String name, List<String> publish, List<String> subscribe) {
    Answer answer =
        admin("POST", "/clients", Map.of("name", name, "publish", publish, "subscribe", subscribe))
            .expect(201);
    return new Login(answer.text("name"), answer.text("secret"));
  }

  Login addClient(String name) {
    return addClient(name, List.of("ward/" + name), List.of());
  }

  /** Gives the client a token for the broker {@code edge}, which then hears of it. */
  Login known(Login client) {
    accessToken(client, "edge", "jwt");
    return client;
  }

  Answer showTokens(Login broker, List<SeenToken> tokens) {
    return send(
        "POST", SeenToken.PATH, broker.header(), JSON, SeenToken.write(tokens).getBytes(UTF_8));
  }

  Answer revoke(Login client) {
    return admin("POST", "/clients/" + client.name() + "/revoke");
  }

  Answer protect(String filter, String level) {
    return admin("PUT", "/protections", Map.of("filter", filter, "level", level));
  }

  Answer token(Login client) {
    return send("POST", "/token", client.header());
  }

  Answer token(Login client, Map<String, ?> parameters) {
    return token(client, ACE_JSON, json(parameters));
  }

  Answer token(Login client, String type, String body) {
    return send("POST", "/token", client.header(), type, body.getBytes(UTF_8));
  }

  Answer tokenAndGrant(Login client) {
    return token(client, Map.of("propolis_key_claim", keyClaim(client, SigningKey.generate())));
  }

  Answer introspect(Login caller, String token) {
    return send("POST", "/introspect", caller.header(), FORM, form(token));
  }

  boolean isActive(RegisteredBroker broker, String token) {
    return introspect(broker.login(), token).expect(200).json().required("active").booleanValue();
  }

  Answer revokeToken(Login caller, String token) {
    return send("POST", "/revoke", caller.header(), FORM, form(token));
  }

  /** Returns a new token in the format {@code jwt} or {@code opaque}. */
  String accessToken(Login client, String audience, String format) {
    return token(client, Map.of("audience", audience, "propolis_token_format", format))
        .expect(200)
        .text("access_token");
  }

  String enrolmentCode(Map<String, ?> terms) {
    return admin("POST", "/enrolments", terms).expect(201).text("code");
  }

  /** A null code leaves the header out. */
  Answer register(String code, Map<String, ?> metadata) {
    return send(
        "POST",
        "/register",
        code == null ? null : "Bearer " + code,
        JSON,
        json(metadata).getBytes(UTF_8));
  }

  private static byte[] form(String token) {
    return ("token=" + URLEncoder.encode(token, UTF_8)).getBytes(UTF_8);
  }

  Answer time(Login broker, byte[] nonce) {
    return send("POST", "/time", broker.header(), OCTETS, nonce);
  }

  FeedPage feed(Login broker, long after, int wait) throws FormatException {
    return FeedJson.parse(
        send("GET", "/feed?after=" + after + "&wait=" + wait, broker.header()).expect(200).body());
  }

  static String keyClaim(Login client, SigningKey key) {
    return Base64Url.encode(KeyClaim.sign(client.name(), key));
  }

  VerifyingKey root() throws FormatException {
    return VerifyingKey.of(admin("GET", "/root").expect(200).bytes("root_key"));
  }

  /** Verifies the answer's token as the broker does, with the keys that the server publishes. */
  TokenClaims verifyToken(Answer answer, RegisteredBroker broker, Clock clock) throws Exception {
    Map<String, VerifyingKey> keys = new HashMap<>();
    for (JWK key : JWKSet.parse(send("GET", "/jwks", null).expect(200).body()).getKeys()) {
      keys.put(key.getKeyID(), Jwks.toVerifyingKey(key));
    }
    return new TokenVerifier(
            Installation.ISSUER,
            broker.login().name(),
            broker.tokenKey(),
            id -> Optional.ofNullable(keys.get(id)),
            clock)
        .verify(answer.expect(200).text("access_token"))
        .claims();
  }

  Grant verifyGrant(Answer answer) throws FormatException, NotAuthenticException {
    return SignedGrant.parse(answer.expect(200).bytes("propolis_grant")).verify(root()).get();
  }
}

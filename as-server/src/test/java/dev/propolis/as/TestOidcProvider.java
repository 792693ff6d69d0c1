package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.springframework.web.util.HtmlUtils;

/**
 * An OpenID provider that checks the client's secret, redirect URI and PKCE, and can be made
 * faulty.
 */
final class TestOidcProvider implements AutoCloseable {
  static final String CLIENT = "propolis-console";

  static {
    // The JDK's server otherwise holds each body back until its headers are acknowledged.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** Who logs in next. */
  volatile String name = "somebody";

  volatile Object groups = List.of();
  volatile UnaryOperator<JWTClaimsSet.Builder> claimFault = claims -> claims;
  volatile Map<String, String> metadataFault = Map.of();

  /** What UserInfo says beside the subject, or in its place. */
  volatile Map<String, Object> userInfo = Map.of();

  volatile Signature signature = Signature.GENUINE;

  /** Runs before the metadata are sent, and can hold them back. */
  volatile Runnable beforeMetadata = () -> {};

  enum Signature {
    GENUINE,
    OTHER_KEY,
    CLIENT_SECRET,
    NONE
  }

  final SelfSigned tls = SelfSigned.ec();
  final String issuer;

  final String secret = Base64Url.encode(Entropy.bytes(32));
  final String accessToken = Base64Url.encode(Entropy.bytes(16));
  private final ECKey key = newKey();
  private final Map<String, Map<String, String>> requestsByCode = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpsServer server;

  TestOidcProvider() throws Exception {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(tls.keyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    server.setExecutor(threads);
    issuer = "https://" + Installation.LOOPBACK + ":" + server.getAddress().getPort() + "/realm";
    server.createContext("/realm/.well-known/openid-configuration", this::describe);
    server.createContext(
        "/realm/keys", exchange -> send(exchange, 200, Api.JSON, new JWKSet(key).toString()));
    server.createContext("/realm/userinfo", this::describePerson);
    server.createContext("/realm/token", this::redeem);
    server.createContext(
        "/realm/authorize",
        exchange ->
            send(
                exchange,
                200,
                "text/html",
                "<link rel=icon href=data:,><a href='"
                    + HtmlUtils.htmlEscape(authorize(exchange.getRequestURI()).toString())
                    + "'>Agree</a>"));
    server.start();
  }

  void configure(Installation installation) throws Exception {
    installation.set("propolis.console.oidc.issuer", issuer);
    installation.set("propolis.console.oidc.client-id", CLIENT);
    installation.setFile("propolis.console.oidc.client-secret-file", "\uFEFF" + secret + "\r\n");
    installation.setFile("propolis.console.oidc.ca-file", tls.certificatePem());
  }

  void willLogIn(String name, Object groups) {
    this.name = name;
    this.groups = groups;
    claimFault = claims -> claims;
    metadataFault = Map.of();
    userInfo = Map.of();
    signature = Signature.GENUINE;
  }

  /** Agrees to a request, and returns where the browser is sent back to. */
  URI authorize(URI request) {
    Map<String, String> asked = parameters(request.getRawQuery());
    assertThat(asked)
        .containsEntry("client_id", CLIENT)
        .containsEntry("response_type", "code")
        .containsEntry("code_challenge_method", "S256");
    String code = Base64Url.encode(Entropy.bytes(16));
    requestsByCode.put(code, asked);
    return URI.create(asked.get("redirect_uri") + "?code=" + code + "&state=" + asked.get("state"));
  }

  private void describe(HttpExchange exchange) throws IOException {
    beforeMetadata.run();
    Map<String, Object> metadata =
        new HashMap<>(
            Map.of(
                "issuer",
                issuer,
                "authorization_endpoint",
                issuer + "/authorize",
                "token_endpoint",
                issuer + "/token",
                "userinfo_endpoint",
                issuer + "/userinfo",
                "jwks_uri",
                issuer + "/keys",
                "response_types_supported",
                List.of("code"),
                "subject_types_supported",
                List.of("public"),
                "id_token_signing_alg_values_supported",
                List.of("ES256")));
    metadata.putAll(metadataFault);
    send(exchange, 200, Api.JSON, Api.json(metadata));
  }

  private String subject() {
    return "id-" + Integer.toHexString(name.hashCode());
  }

  private void describePerson(HttpExchange exchange) throws IOException {
    Map<String, Object> claims = new HashMap<>(Map.of("sub", subject()));
    claims.putAll(userInfo);
    boolean known =
        ("Bearer " + accessToken).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    send(exchange, known ? 200 : 401, Api.JSON, Api.json(known ? claims : Map.of()));
  }

  private void redeem(HttpExchange exchange) throws IOException {
    Map<String, String> form =
        parameters(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    Map<String, String> asked = requestsByCode.remove(form.get("code"));
    if (asked == null
        || !HttpsUrl.basicAuthorization(CLIENT, secret)
            .equals(exchange.getRequestHeaders().getFirst("Authorization"))
        || !asked.get("redirect_uri").equals(form.get("redirect_uri"))
        || !asked
            .get("code_challenge")
            .equals(Base64Url.encode(Sha256.of(form.get("code_verifier").getBytes(UTF_8))))) {
      send(exchange, 400, Api.JSON, Api.json(Map.of("error", "invalid_grant")));
      return;
    }
    long now = Instant.now().getEpochSecond();
    JWTClaimsSet claims =
        claimFault
            .apply(
                new JWTClaimsSet.Builder()
                    .issuer(issuer)
                    .audience(CLIENT)
                    .subject(subject())
                    .claim("iat", now)
                    .claim("exp", now + 300)
                    .claim("nonce", asked.get("nonce"))
                    .claim("preferred_username", name)
                    .claim("groups", groups))
            .build();
    try {
      send(
          exchange,
          200,
          Api.JSON,
          Api.json(
              Map.of(
                  "access_token", accessToken, "token_type", "Bearer", "id_token", sign(claims))));
    } catch (JOSEException e) {
      throw new IOException(e);
    }
  }

  private String sign(JWTClaimsSet claims) throws JOSEException {
    if (signature == Signature.NONE) {
      return new PlainJWT(claims).serialize();
    }
    boolean symmetric = signature == Signature.CLIENT_SECRET;
    SignedJWT token =
        new SignedJWT(
            new JWSHeader.Builder(symmetric ? JWSAlgorithm.HS256 : JWSAlgorithm.ES256)
                .keyID(key.getKeyID())
                .build(),
            claims);
    token.sign(
        symmetric
            ? new MACSigner(secret)
            : new ECDSASigner(signature == Signature.GENUINE ? key : newKey()));
    return token.serialize();
  }

  private static ECKey newKey() throws JOSEException {
    return new ECKeyGenerator(Curve.P_256).keyID("signing").generate();
  }

  private static Map<String, String> parameters(String encoded) {
    Map<String, String> parameters = new HashMap<>();
    URLUtils.parseParameters(encoded)
        .forEach((name, values) -> parameters.put(name, values.get(0)));
    return parameters;
  }

  private static void send(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    try (exchange) {
      byte[] bytes = body.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", type);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}

package dev.propolis.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.ProofKey;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.text.ParseException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Gets tokens and grants from the authorization server (RFC 9200 section 5.8). */
public final class TokenEndpoint {
  private static final int TIMEOUT_MILLIS = 20_000;
  private static final int MAX_RESPONSE_SIZE = 512 * 1024;

  private final HttpsUrl url;
  private final String name;
  private final String authorization;
  private final @Nullable String audience;
  private final ProofKey proofKey;
  private final boolean acceptDevelopmentTee;
  private final SSLSocketFactory sockets;
  private final SigningKey identity = SigningKey.generate();

  public TokenEndpoint(
      HttpsUrl url,
      String name,
      String secret,
      @Nullable String audience,
      ProofKey proofKey,
      boolean acceptDevelopmentTee,
      TrustManager[] trust) {
    this.url = url;
    this.name = name;
    this.audience = audience;
    this.proofKey = proofKey;
    this.acceptDevelopmentTee = acceptDevelopmentTee;
    authorization = HttpsUrl.basicAuthorization(name, secret);
    sockets = Failures.checked("TLS", () -> PemTrust.context(trust)).getSocketFactory();
  }

  /**
   * Blocks until the server has answered. Throws {@link PropolisException} if it gives no token.
   */
  public Credentials fetch() {
    byte[] request = JSONObjectUtils.toJSONString(request()).getBytes(UTF_8);
    try {
      // Unlike java.net.http, this keeps no thread for each client.
      HttpsURLConnection http =
          (HttpsURLConnection) url.endpoint("/token").toURL().openConnection();
      prepare(http);
      http.connect();
      long sentAtNanos = System.nanoTime();
      try (OutputStream body = http.getOutputStream()) {
        body.write(request);
      }
      int status = http.getResponseCode();
      ServerTime.Receipt receipt = ServerTime.Receipt.now(sentAtNanos);
      if (status != 200 && status != 201) {
        throw refusal(status, read(http.getErrorStream()));
      }
      return toCredentials(JSONObjectUtils.parse(read(http.getInputStream())), receipt);
    } catch (IOException e) {
      throw new PropolisException(
          Kind.SERVER_UNAVAILABLE, "cannot get a token from " + url + ": " + Causes.describe(e), e);
    } catch (ParseException e) {
      throw unusable("it is not a token response");
    } catch (FormatException | NotAuthenticException e) {
      throw unusable(String.valueOf(e.getMessage()));
    }
  }

  private Map<String, Object> request() {
    Map<String, Object> request = new LinkedHashMap<>();
    request.put("grant_type", "client_credentials");
    request.put("propolis_key_claim", Base64Url.encode(KeyClaim.sign(name, identity)));
    if (audience != null) {
      request.put("audience", audience);
    }
    if (proofKey == ProofKey.ED25519) {
      request.put("req_cnf", Map.of("jwk", Jwks.toJwk(identity.verifyingKey()).toJSONObject()));
    }
    return request;
  }

  private void prepare(HttpsURLConnection http) throws IOException {
    http.setSSLSocketFactory(sockets);
    // The JDK asks this only after its own check of the name has failed. A lenient default that
    // other code in the JVM has installed must not overrule that.
    http.setHostnameVerifier((host, session) -> false);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(TIMEOUT_MILLIS);
    http.setReadTimeout(TIMEOUT_MILLIS);
    http.setRequestMethod("POST");
    http.setRequestProperty("Authorization", authorization);
    http.setRequestProperty("Content-Type", "application/ace+json");
    http.setRequestProperty("Accept", "application/ace+json, application/json");
    http.setDoOutput(true);
  }

  private Credentials toCredentials(Map<String, Object> response, ServerTime.Receipt receipt)
      throws ParseException, FormatException, NotAuthenticException {
    SignedGrant signed =
        SignedGrant.parse(Base64Url.decode(text(response, "propolis_grant"), "grant"));
    Grant grant =
        signed.verify(
            VerifyingKey.of(Base64Url.decode(text(response, "propolis_root_key"), "root key")));
    if (!grant.principal().equals(name)
        || !grant.publicKey().equals(identity.verifyingKey())
        || (audience != null && !grant.audience().equals(audience))) {
      throw new FormatException("the grant is not the one that was asked for");
    }
    EnrolledRelay relay = grant.relay();
    boolean hasSealedTopics =
        grant.policy().protections().stream()
            .anyMatch(protection -> protection.level() == ProtectionLevel.SEALED);
    SealingKey key =
        hasSealedTopics && relay != null && (acceptDevelopmentTee || !relay.kind().isDevelopment())
            ? SealingKey.generate(signed, identity, relay)
            : null;
    return new Credentials(
        text(response, "access_token"),
        prover(response),
        grant,
        new ServerTime(grant.issuedAt(), receipt),
        key);
  }

  private UnaryOperator<byte[]> prover(Map<String, Object> response)
      throws ParseException, FormatException {
    if (proofKey == ProofKey.ED25519) {
      return identity::sign;
    }
    Map<String, Object> jwk =
        JSONObjectUtils.getJSONObject(
            requireNonNullElse(JSONObjectUtils.getJSONObject(response, "cnf"), Map.of()), "jwk");
    if (jwk == null) {
      throw new FormatException("it has no cnf key");
    }
    return Jwks.toSecret(JWK.parse(jwk))::hmacSha256;
  }

  private PropolisException refusal(int status, String body) {
    String detail = "HTTP " + status;
    try {
      Map<String, Object> error = JSONObjectUtils.parse(body);
      detail =
          Printable.of(
              text(error, "error") + ": " + error.getOrDefault("error_description", detail));
    } catch (ParseException | FormatException e) {
      // Not an OAuth error, such as a proxy's page: the status is all that there is to say.
    }
    return status == 400 || status == 401
        ? new PropolisException(
            Kind.TOKEN_REFUSED,
            "the authorization server refuses " + name + " (" + detail + ")",
            null)
        : unusable(detail);
  }

  private PropolisException unusable(String cause) {
    return new PropolisException(
        Kind.SERVER_UNAVAILABLE, "the answer from " + url + " is of no use: " + cause, null);
  }

  private static String text(Map<String, Object> object, String member) throws FormatException {
    if (object.get(member) instanceof String text) {
      return text;
    }
    throw new FormatException("it has no " + member);
  }

  private static String read(@Nullable InputStream stream) throws IOException {
    try (InputStream body = requireNonNullElse(stream, InputStream.nullInputStream())) {
      return new String(body.readNBytes(MAX_RESPONSE_SIZE), UTF_8);
    }
  }
}

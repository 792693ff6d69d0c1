package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.ProofKey;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.internal.bootstrap.Bootstrap;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A client that {@code client add} has made. */
public record Principal(TestStack stack, String name) {
  /** A token, and what proves possession of it. */
  public record Token(String jwt, UnaryOperator<byte[]> prover) {}

  public Path config() {
    return stack.dir.resolve("clients/" + name + ".properties");
  }

  public PropolisClientBuilder builder() {
    return PropolisClient.builder(config());
  }

  public PropolisClient connect() {
    return connect(builder());
  }

  public static PropolisClient connect(PropolisClientBuilder builder) {
    PropolisClient client = builder.build();
    client.connect();
    return client;
  }

  public String secret() throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(Files.readString(config())));
    return properties.getProperty("client.secret");
  }

  /** Returns a token with its grant and hello. */
  public Credentials credentials() throws IOException, FormatException {
    return Bootstrap.withSecret(
            HttpsUrl.parse(stack.get("as_url")), name, secret(), ProofKey.HS256, stack.trust())
        .fetch();
  }

  /** Asks for a token as any HTTP client would. */
  public Token token(String form) throws Exception {
    Map<String, Object> answer = JSONObjectUtils.parse(post("/token", form));
    JWK key =
        JWK.parse(
            JSONObjectUtils.getJSONObject(JSONObjectUtils.getJSONObject(answer, "cnf"), "jwk"));
    return new Token((String) answer.get("access_token"), Jwks.toSecret(key)::hmacSha256);
  }

  /** Posts a form to the authorization server, with this client's secret. */
  public String post(String path, String form) throws IOException, InterruptedException {
    return stack.send(
        HttpRequest.newBuilder(URI.create(stack.get("as_url") + path))
            .header("Authorization", HttpsUrl.basicAuthorization(name, secret()))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form)));
  }

  /** Returns its route in the admin API. */
  public String route() {
    return "/clients/" + dev.propolis.protocol.internal.policy.Names.inClientId(name);
  }

  public void revoke() throws IOException, InterruptedException {
    stack.api("POST", route() + "/revoke");
  }

  /** Adds a rule, and returns its route. {@code limits} has names and values in turn. */
  public String rule(String effect, String action, String filter, Object... limits)
      throws IOException, InterruptedException {
    String rules = route() + "/rules";
    Object[] body =
        Stream.concat(
                Stream.of("effect", effect, "action", action, "filter", filter), Stream.of(limits))
            .toArray();
    return rules + "/" + stack.api("POST", rules, body).get("id");
  }

  public Token token() throws Exception {
    return token("");
  }

  /** Connects a raw client with a token and no hello. */
  public RawClient connectRaw() throws Exception {
    RawClient raw = new RawClient(stack);
    assertThat(raw.connect(name + ":raw", token(), new byte[0], null).reasonCode()).isZero();
    return raw;
  }
}

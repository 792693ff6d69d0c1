package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.SigningKey;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Proxy;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server takes the caller's address from a header, as it does behind a proxy. */
class RateLimitTest {
  private static final int LIMIT = 2;

  @AutoClose private static TestServer server;
  private static Api api;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    Stream.of("client", "failures", "open-registrations", "logins")
        .forEach(name -> installation.set("propolis.rate-limit." + name, "" + LIMIT));
    installation.set("propolis.rate-limit.logins-per-address", "" + 2 * LIMIT);
    installation.set("propolis.open-registration-limit", "100");
    installation.set("server.forward-headers-strategy", "native");
    installation.set("server.tomcat.remoteip.internal-proxies", Installation.LOOPBACK);
    server = new TestServer(installation, new TestClock());
    api = server.api;
    api.addBroker("edge");
  }

  @Test
  void aClientUsesUpOnlyItsOwnAllowance() {
    Login greedy = api.addClient("greedy");

    assertLimited(200, () -> api.token(greedy));

    api.token(api.addClient("modest")).expect(200);
  }

  @Test
  void aStrangerLocksOutNeitherTheClientThatItNamesNorItsAddress() {
    Login victim = api.addClient("victim");

    assertLimited(401, () -> from("192.0.2.1", "/token", new Login("victim", "guess").header()));

    from("192.0.2.1", "/token", victim.header()).expect(200);
    from("192.0.2.1", "/admin/v1/keys/rotate", api.adminHeader).expect(200);
    from("192.0.2.1", "/admin/v1/keys/rotate", "Bearer guess").expect(429);
    from("192.0.2.2", "/token", null).expect(401);
  }

  @Test
  void anIpv6NetworkCountsAsOneAddress() {
    AtomicInteger host = new AtomicInteger();

    assertLimited(
        401, () -> from("2001:db8::" + host.incrementAndGet(), "/register", "Bearer guess"));

    from("2001:db8:0:1::1", "/register", "Bearer guess").expect(401);
  }

  @Test
  void openRegistrationIsLimitedWhileAFleetWithCodesIsNot() {
    assertLimited(201, () -> from("192.0.2.3", "/register", null));

    for (int i = 0; i < 3 * LIMIT; i++) {
      from("192.0.2.3", "/register", "Bearer " + api.enrolmentCode(Map.of())).expect(201);
    }
  }

  @Test
  void oneCodeCannotBeTriedWithoutEnd() {
    String code = api.enrolmentCode(Map.of());

    assertLimited(400, () -> api.register(code, Map.of("token_endpoint_auth_method", "none")));
  }

  @Test
  void assertionsCountAgainstTheirSigner() {
    SigningKey key = SigningKey.generate();
    String name = register(key);

    assertLimited(200, () -> token(assertion(name, key, /* seconds= */ 60)));
  }

  @Test
  void aSpentOrExpiredAssertionCostsItsSignerNothing() {
    SigningKey key = SigningKey.generate();
    String name = register(key);
    byte[] spent = assertion(name, key, /* seconds= */ 60);
    token(spent).expect(200);

    for (int i = 0; i < LIMIT; i++) {
      token(spent).expect(401);
      token(assertion(name, key, /* seconds= */ -1)).expect(401);
    }

    token(assertion(name, key, /* seconds= */ 60)).expect(200);
  }

  @Test
  void failedLoginsCloseAnAccountOnlyForTheirAddress() {
    RateLimits limits = server.bean("rateLimits", RateLimits.class);
    HttpServletRequest guesser = requestFrom("192.0.2.4");
    for (int i = 0; i < 5 * LIMIT; i++) {
      limits.chargeLogin(guesser, "known");
      limits.refundLogin(guesser, "known");
    }
    IntStream.range(0, LIMIT).forEach(i -> limits.chargeLogin(guesser, "admin"));

    assertThatThrownBy(() -> limits.chargeLogin(guesser, "ADMIN"))
        .hasMessageContaining("this account");
    limits.chargeLogin(requestFrom("192.0.2.5"), "admin");
    assertThatThrownBy(
            () -> IntStream.range(0, 100).forEach(i -> limits.chargeLogin(guesser, "n" + i)))
        .hasMessageContaining("logins from this address");
  }

  @Test
  void noMoreOfATypedNameIsKeptThanAnAccountCanHave() {
    RateLimits limits = server.bean("rateLimits", RateLimits.class);
    HttpServletRequest guesser = requestFrom("192.0.2.6");
    IntStream.range(0, LIMIT).forEach(i -> limits.chargeLogin(guesser, "n".repeat(64) + i));

    assertThatThrownBy(() -> limits.chargeLogin(guesser, "n".repeat(64)))
        .hasMessageContaining("this account");
  }

  private static void assertLimited(int usual, Supplier<Answer> request) {
    IntStream.range(0, LIMIT).forEach(i -> request.get().expect(usual));
    // A stalled machine may have earned one more.
    Answer refused =
        Stream.generate(request)
            .limit(2)
            .filter(answer -> answer.status() != usual)
            .findFirst()
            .orElseThrow();
    refused.expectError(429, "temporarily_unavailable");
    assertThat(Integer.parseInt(refused.header("Retry-After"))).isBetween(1, 60 / LIMIT + 1);
  }

  /** The addresses are only text in a header: all requests go to the server on loopback. */
  private static Answer from(String address, String path, String authorization) {
    HttpRequest.Builder request =
        api.request(path)
            .header("X-Forwarded-For", address)
            .header("Content-Type", Api.JSON)
            .POST(HttpRequest.BodyPublishers.ofString("{}"));
    return api.send(
        authorization == null ? request : request.header("Authorization", authorization));
  }

  private static String register(SigningKey key) {
    Map<String, ?> jwks = Map.of("keys", List.of(Jwks.toJwk(key.verifyingKey()).toJSONObject()));
    return api.register(
            api.enrolmentCode(Map.of()),
            Map.of("token_endpoint_auth_method", "private_key_jwt", "jwks", jwks))
        .text("client_id");
  }

  private static Answer token(byte[] form) {
    return api.send("POST", "/token", null, Api.FORM, form);
  }

  private static byte[] assertion(String name, SigningKey key, int seconds) {
    String form =
        "client_assertion_type=urn:ietf:params:oauth:client-assertion-type:jwt-bearer&client_assertion="
            + ClientAssertion.sign(
                key,
                "{\"alg\":\"EdDSA\"}",
                name,
                server.clock.peek().plusSeconds(seconds),
                Map.of());
    return form.getBytes(UTF_8);
  }

  private static HttpServletRequest requestFrom(String address) {
    return (HttpServletRequest)
        Proxy.newProxyInstance(
            RateLimitTest.class.getClassLoader(),
            new Class<?>[] {HttpServletRequest.class},
            (request, getRemoteAddr, arguments) -> address);
  }
}

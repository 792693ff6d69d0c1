package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.ace.Jwks;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest {
  @AutoClose private static TestServer server;
  private static Api api;
  private static Login broker;
  private static Login client;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new TestServer(folder);
    api = server.api;
    // One name in both roles, so that only the secret tells them apart.
    broker = api.addBroker("twin").login();
    client = api.addClient("twin");
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /root",
    "POST, /brokers",
    "GET, /brokers/twin",
    "PUT, /brokers/twin/tee",
    "GET, /clients",
    "POST, /clients",
    "POST, /clients/twin/revoke",
    "POST, /clients/twin/rules",
    "POST, /clients/twin/explain",
    "PUT, /clients/twin/attributes/ward",
    "POST, /roles",
    "PUT, /groups/staff/clients/twin",
    "GET, /protections",
    "PUT, /protections",
    "POST, /clients/twin/secret",
    "PUT, /brokers/twin/tls-key",
    "PUT, /retention",
    "POST, /retention/remove",
    "POST, /clients/twin/retire",
    "POST, /keys/rotate",
    "POST, /keys/replace-root",
    "POST, /enrolments",
    "POST, /owners",
    "GET, /unknown"
  })
  void onlyTheAdminTokenOpensAnAdminRoute(String method, String path) {
    String admin = api.adminHeader;
    for (String header :
        Arrays.asList(
            null,
            client.header(),
            broker.header(),
            "Bearer " + client.secret(),
            "Bearer " + broker.secret(),
            "Bearer",
            admin + "x",
            admin.substring(0, admin.length() - 1),
            admin.replace("Bearer ", "Digest "))) {
      Answer answer = api.send(method, "/admin/v1" + path, header);
      answer.expectError(401, "invalid_token");
      assertThat(answer.header("WWW-Authenticate")).startsWith("Bearer ");
    }
  }

  @Test
  void onlyAClientGetsATokenAndOnlyABrokerTheTime() {
    for (String header : Arrays.asList(null, broker.header(), api.adminHeader)) {
      api.send("POST", "/token", header).expectError(401, "invalid_client");
    }
    for (String header : Arrays.asList(null, client.header(), api.adminHeader)) {
      api.send("POST", "/time", header, Api.OCTETS, new byte[32])
          .expectError(401, "invalid_client");
    }
    api.token(client).expect(200);
    api.time(broker, new byte[32]).expect(200);
  }

  @Test
  void unknownWrongAndRevokedLookAlike() {
    Login revoked = api.addClient("revoked");
    api.revoke(revoked).expect(200);

    Set<String> answers = new LinkedHashSet<>();
    for (Login login :
        List.of(
            new Login("nobody", client.secret()),
            new Login("twin", revoked.secret()),
            new Login("twin", ""),
            revoked)) {
      // The body is bad, so that a caller who got as far as its parser would show.
      Answer answer = api.token(login, Api.JSON, "{");
      answer.expectError(401, "invalid_client");
      answers.add(answer.header("WWW-Authenticate") + answer.body());
    }

    assertThat(answers).singleElement().asString().startsWith("Basic ");
  }

  @Test
  void malformedCredentialsAreRefused() {
    api.send("POST", "/token", "Basic !").expectError(401, "invalid_client");
    for (String pair : List.of("twin", ":", "twin:%zz", "%00:x")) {
      api.send("POST", "/token", basic(pair)).expectError(401, "invalid_client");
    }
    api.send(
            api.request("/token")
                .POST(BodyPublishers.noBody())
                .header("Authorization", client.header())
                .header("Authorization", broker.header()))
        .expectError(401, "invalid_client");
  }

  @Test
  void aNameIsTakenWithOrWithoutFormEncoding() {
    String secret = api.addClient("a@b").secret();

    api.send("POST", "/token", basic("a%40b:" + secret)).expect(200);
    api.send("POST", "/token", basic("a@b:" + secret).replace("Basic ", "basic ")).expect(200);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /",
    "GET, /error",
    "GET, /login",
    "GET, /console/login",
    "POST, /logout",
    "POST, /jwks",
    "POST, /token/",
    "GET, /admin/v2/root",
    "GET, /ADMIN/v1/root"
  })
  void everyOtherRouteIsDeniedToEveryone(String method, String path) {
    for (String header : Arrays.asList(null, client.header(), api.adminHeader)) {
      api.send(method, path, header).expectError(403, "access_denied");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/jwks/../admin/v1/root", "/admin;x/v1/root", "//admin/v1/root"})
  void anAmbiguousPathIsRefused(String path) {
    api.send("GET", path, null).expectError(400, "invalid_request");
  }

  @Test
  void aWrongMethodOrAdminPathGetsAJsonError() {
    Answer answer = api.send("GET", "/token", client.header());

    answer.expectError(405, "invalid_request");
    assertThat(answer.header("Allow")).isEqualTo("POST");
    api.admin("GET", "/unknown").expectError(404, "not_found");
  }

  @Test
  void theKeySetIsPublicAndHoldsNoPrivateKey() throws Exception {
    JWKSet keys = JWKSet.parse(api.send("GET", "/jwks", null).expect(200).body());

    assertThat(keys.getKeys()).hasSize(2).noneMatch(JWK::isPrivate);
    assertThat(Jwks.toVerifyingKey(keys.getKeys().get(0))).isNotEqualTo(api.root());
  }

  @Test
  void authenticationLeavesNoSessionBehind() {
    assertThat(api.admin("GET", "/root").expect(200).header("Set-Cookie")).isNull();
    assertThat(api.send("GET", "/admin/v1/root", null).expect(401).header("Set-Cookie")).isNull();
  }

  @Test
  void aBodyIsBoundedWhetherOrNotItDeclaresItsLength() {
    String largest = "{}" + " ".repeat(128 * 1024 - 2);
    byte[] tooLarge = (largest + " ").getBytes(UTF_8);

    api.token(client, Api.JSON, largest).expect(200);
    assertThat(api.token(client, Api.JSON, largest + " ").expectError(400, "invalid_request"))
        .contains("too large");
    Answer chunked =
        api.send(
            api.request("/admin/v1/protections")
                .header("Authorization", api.adminHeader)
                .header("Content-Type", Api.JSON)
                .PUT(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(tooLarge))));
    assertThat(chunked.expectError(400, "invalid_request")).contains("too large");
    api.send("POST", "/token", null, Api.JSON, tooLarge).expectError(401, "invalid_client");
  }

  @Test
  void plainHttpReachesNoRoute() throws Exception {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), api.port)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write("GET /jwks HTTP/1.0\r\n\r\n".getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
          .isEqualTo("HTTP/1.1 400");
    }
  }

  @Test
  void olderTlsIsRefused() throws Exception {
    try (SSLSocket socket = api.connect()) {
      socket.setEnabledProtocols(new String[] {"TLSv1.2"});

      assertThatThrownBy(socket::startHandshake).isInstanceOf(IOException.class);
    }
  }

  @Test
  void aRequestThatIsNotHttpLearnsNothingOfTheServer() throws Exception {
    assertThat(api.sendRaw("GET /{ HTTP/1.1\r\nHost: x\r\n\r\n"))
        .startsWith("HTTP/1.1 400")
        .doesNotContain("Tomcat", "Exception");
  }

  @Test
  void aSecretInAnUnknownFormatOpensNothingAndIsNotCalledWrong() {
    Login login = api.addClient("future");
    server.database().sql("UPDATE client SET secret_format = 2 WHERE name = 'future'").update();

    assertThat(api.token(login).expectError(500, "server_error")).doesNotContain("format");
  }

  private static String basic(String pair) {
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }
}

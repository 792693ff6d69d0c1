package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.as.Api.Login;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.discovery.EnrolmentCode;
import dev.propolis.protocol.internal.discovery.KeyHash;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.discovery.SharedSecret;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdentityTest extends PolicyFixture {
  private static final byte[] NONCE = Entropy.bytes(ServerProof.NONCE_SIZE);

  @Test
  void aCodeNamesTheIssuerAndAKeyThatOutlastsEveryOther() throws Exception {
    EnrolmentCode code = EnrolmentCode.parse(api.enrolmentCode(Map.of())).orElseThrow();
    assertThat(code.url()).hasToString(Installation.ISSUER);

    api.admin("POST", "/keys/rotate").expect(200);
    api.admin("POST", "/keys/replace-root", Map.of("old_root_key", api.root().toString()))
        .expect(200);

    assertThat(proofOf(api, code.key()).url()).isEqualTo(Installation.ISSUER);
    assertThat(
            server
                .database()
                .sql("SELECT key_state FROM signing_key WHERE purpose = 'IDENTITY'")
                .query(String.class)
                .list())
        .containsExactly("ACTIVE");
  }

  @Test
  void itVouchesForItsOwnCertificateAndTheFirstInEachOfTheLoadBalancersFiles(@TempDir Path folder)
      throws Exception {
    Installation installation = new Installation(folder);
    KeyHash key;
    try (TestServer first = new TestServer(installation, new TestClock())) {
      key = EnrolmentCode.parse(first.api.enrolmentCode(Map.of())).orElseThrow().key();
    }
    SelfSigned own = SelfSigned.ec();
    SelfSigned front = SelfSigned.ec();
    SelfSigned renewed = SelfSigned.ec();
    String setting = "propolis.load-balancer-certificates";
    installation.useCertificate(own);
    installation.setFile(setting, "no certificate");
    assertThat(TestServer.failureToStart(installation)).contains(setting);

    installation.setFile(setting, front.certificatePem() + SelfSigned.ec().certificatePem());
    try (TestServer second = new TestServer(installation, new TestClock())) {
      assertThat(proofOf(second.api, key).certificates())
          .containsExactly(own.certificate(), front.certificate());

      installation.setFile(setting, renewed.certificatePem());
      assertThat(proofOf(second.api, key).certificates())
          .containsExactly(own.certificate(), renewed.certificate());
    }
  }

  @Test
  void itFollowsItsCertificatesFilesButNeverToAKeyThatDoesNotFit(@TempDir Path folder)
      throws Exception {
    Installation installation = new Installation(folder);
    SelfSigned renewed = SelfSigned.ec();
    try (TestServer running = new TestServer(installation, new TestClock());
        LogLines log = new LogLines("dev.propolis.as.internal.settings")) {

      KeyHash key = EnrolmentCode.parse(running.api.enrolmentCode(Map.of())).orElseThrow().key();
      installation.setFile("server.ssl.certificate", renewed.certificatePem());
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> log.all().toString().contains("not the certificate's"));
      assertThat(proofOf(new Api(installation, running.api.port), key).certificates())
          .doesNotContain(renewed.certificate());

      installation.useCertificate(renewed);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> log.all().toString().contains("shows a new certificate"));
      Api trustingTheNewAlone = new Api(installation, running.api.port);
      assertThat(proofOf(trustingTheNewAlone, key).certificates())
          .containsExactly(renewed.certificate());
      try (SSLSocket older = trustingTheNewAlone.connect()) {
        older.setEnabledProtocols(new String[] {"TLSv1.2"});
        assertThatThrownBy(older::startHandshake).isInstanceOf(IOException.class);
      }
    }
  }

  @Test
  void aStoredCodeThatIsASecretAloneVouchesForTheServerAndRegisters() throws Exception {
    String code = Base64Url.encode(Entropy.bytes(32));
    api.enrolmentCode(Map.of("name", "veteran"));
    server
        .database()
        .sql("UPDATE enrolment SET secret_hash = ? WHERE client_name = 'veteran'")
        .param(Sha256.of(code.getBytes(UTF_8)))
        .update();

    assertVouches("", code);
    api.register(code, Map.of()).expect(201);
    assertThat(ask("", code).json().has("tag")).isFalse();
  }

  @Test
  void eitherOfAClientsSecretsVouchesAndAStrangerGetsNoTag() throws Exception {
    Login client = api.addClient("known");
    String next = api.send("POST", "/secret", client.header()).login().secret();

    assertVouches("known", client.secret());
    assertVouches("known", next);
    assertThat(ask("known", "a guess").body())
        .isEqualTo(ask("unknown", "a guess").body())
        .doesNotContain("\"tag\"");
  }

  @Test
  void badParametersAreRefused() {
    String nonce = "nonce=" + Base64Url.encode(NONCE);
    for (String query :
        List.of("", "nonce=AAAA", nonce + "&secret_id=*", nonce + "&secret_id=AAAA&client=a%00")) {
      api.send("GET", "/identity?" + query, null).expectError(400, "invalid_request");
    }
  }

  private static void assertVouches(String client, String secret) throws Exception {
    Answer answer = ask(client, secret);
    assertThat(
            ServerProof.verify(
                    answer.bytes("proof"), NONCE, SharedSecret.of(secret), answer.bytes("tag"))
                .url())
        .isEqualTo(Installation.ISSUER);
  }

  private static Answer ask(String client, String secret) {
    return api.send(
            "GET",
            "/identity?nonce=%s&client=%s&secret_id=%s"
                .formatted(
                    Base64Url.encode(NONCE),
                    client,
                    Base64Url.encode(SharedSecret.of(secret).id())),
            null)
        .expect(200);
  }

  private static ServerProof proofOf(Api at, KeyHash key) throws Exception {
    return ServerProof.verify(
        at.send("GET", "/identity?nonce=" + Base64Url.encode(NONCE), null)
            .expect(200)
            .bytes("proof"),
        NONCE,
        key);
  }
}

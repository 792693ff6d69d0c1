package dev.propolis.client.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.ScriptedServer;
import dev.propolis.client.internal.TestCa;
import dev.propolis.client.internal.server.HttpSettings;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The broker's host has a certificate from the server's CA, for any name, and controls the network.
 */
class ServerIdentityTest extends ScriptedPeers {
  private static final String UNPROVED = "does not vouch for this certificate";

  private ScriptedIdentity identity;
  private Path file;

  @BeforeEach
  void enrol() throws Exception {
    TestCa.Identity tls = ca.issue(TestCa.LOOPBACK);
    replaceServer(tls);
    identity = new ScriptedIdentity(server.url(), tls.certificate());
    server.pages = identity;
    file = file("ca.file=ca.pem\nenrolment.code=" + identity.code());
  }

  @Test
  void codeNamesTheServerAndTheBrokerIsNotAsked() throws Exception {
    try (ScriptedServer impostor = new ScriptedServer(ca.issue(TestCa.LOOPBACK))) {
      broker.hint = new ServerHint(impostor.url() + "/token", Optional.empty(), Optional.empty());

      assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
      assertThat(impostor.posts).isEmpty();
    }
    assertThat(file)
        .content()
        .contains("as.url=" + server.url() + "\n", "as.key-hash=" + identity.hash() + "\n")
        .doesNotContain("enrolment.code");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void serverInTheMiddleGetsNeitherTheCodeNorLaterTheSecret(boolean enrolled) throws Exception {
    if (enrolled) {
      assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
    }
    X509Certificate impostor = takeTheAddress();

    assertRefused(identity, UNPROVED);
    assertRefused(new ScriptedIdentity(server.url(), impostor), "another identity key");
  }

  @Test
  void proofCanBeNeitherAlteredNorReplayed() throws Exception {
    X509Certificate stolen = takeTheAddress();
    identity.certificates = List.of(stolen);
    Map<String, Object> old = identity.apply("/identity?nonce=" + "A".repeat(43));

    assertRefused(path -> old, "answers another request");
    assertRefused(
        path -> {
          byte[] proof = Base64.getUrlDecoder().decode((String) identity.apply(path).get("proof"));
          proof[proof.length - 33] ^= 1;
          return Map.of("proof", Base64Url.encode(proof));
        },
        "not signed by its identity key");
  }

  @Test
  void runningClientFollowsARenewalAndStillRefusesAnImpostor() throws Exception {
    try (PropolisClient client = PropolisClient.builder(file).build()) {
      assertThatThrownBy(client::connect).hasMessageContaining(REACHED_THE_BROKER);
    }
    HttpsUrl url = HttpsUrl.parse(server.url());
    ServerTrust trust = ServerTrust.of(ca.trust());
    ProvedCertificates proved =
        new ProvedCertificates(new ProofRequests(url, trust, HttpSettings.USUAL), identity.hash());
    proved.check(identity.certificates.get(0));

    X509Certificate renewed = takeTheAddress();
    assertThatThrownBy(() -> proved.check(renewed)).hasMessageContaining(UNPROVED);
    identity.certificates = List.of(renewed);

    proved.check(renewed);
    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void replicasMayEachHaveACertificate() throws Exception {
    List<X509Certificate> own = identity.certificates;
    List<X509Certificate> other = List.of(ca.issue(TestCa.LOOPBACK).certificate());
    AtomicInteger requests = new AtomicInteger();
    server.pages =
        path -> {
          identity.certificates = requests.incrementAndGet() % 3 == 0 ? own : other;
          return identity.apply(path);
        };

    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void serverCanVouchForTheCaOfItsLoadBalancer() throws Exception {
    identity.certificates = List.of(new TestCa().certificate());
    assertRefused(identity, UNPROVED);

    identity.certificates = List.of(ca.certificate());
    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void deviceWithoutAClockEnrols() throws Exception {
    assertThat(failureOf(file("ca.file=ca.pem\ntls.time=as\nenrolment.code=" + identity.code())))
        .hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void damagedOrForeignCodeIsNamedAndNotQuoted() throws Exception {
    String code = identity.code();
    Map.of(
            code.substring(0, code.length() - 1),
            "cut short",
            "p2" + code.substring(2),
            "later release",
            code + "\nas.key-hash=" + "A".repeat(43),
            "from another server",
            code + "\nas.key-hash=AAAA",
            "as.key-hash is not valid")
        .forEach(
            (text, cause) ->
                assertThatThrownBy(
                        () ->
                            PropolisClient.builder(file("ca.file=ca.pem\nenrolment.code=" + text))
                                .build())
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("sssss"));
  }

  /** Puts a new key at the server's address. Its holder passes on the server's proof. */
  private X509Certificate takeTheAddress() throws Exception {
    TestCa.Identity tls = ca.issue(TestCa.LOOPBACK);
    server.present(tls);
    server.posts.clear();
    return tls.certificate();
  }

  private void assertRefused(Function<String, Map<String, Object>> pages, String cause) {
    server.pages = pages;
    assertThat(failureOf(file)).hasMessageContaining(cause);
    assertThat(server.posts).isEmpty();
  }
}

package dev.propolis.client.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.internal.ScriptedBroker;
import dev.propolis.client.internal.ScriptedPeers;
import dev.propolis.client.internal.TestCa;
import dev.propolis.protocol.internal.ace.ServerHint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The broker's hint names whatever server the broker likes. */
class DiscoveryTest extends ScriptedPeers {
  private static final String NEW_DEVICE = "ca.file=ca.pem\nenrolment.code=the-code\n";

  private ScriptedIdentity identity;

  @BeforeEach
  void startAServerThatProvesItself() throws Exception {
    replaceServer(ca.issue(TestCa.LOOPBACK));
  }

  @Override
  protected void replaceServer(TestCa.Identity tls) throws Exception {
    super.replaceServer(tls);
    identity = new ScriptedIdentity(server.url(), tls.certificate());
    server.pages = identity;
  }

  @ParameterizedTest
  @CsvSource({"enrolment.code=the-code, the-code", "'client.id=me\nclient.secret=mine', mine"})
  void serverUnderTheSameCaMustKnowTheCodeOrSecret(String lines, String secret) throws Exception {
    identity.secret = "a guess";
    assertRefused(
        "ca.file=ca.pem\n" + lines, server.url(), "does not know this client's code or secret");

    identity.secret = secret;
    Path file = file("ca.file=ca.pem\n" + lines);
    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
    assertThat(file).content().contains("as.key-hash=" + identity.hash());
  }

  @Test
  void secretFromTheBuilderIsGuardedToo() throws Exception {
    hintAt(server.url());

    try (PropolisClient client =
        PropolisClient.builder(file(NEW_DEVICE)).credentials("me", "mine").build()) {
      assertThatThrownBy(client::connect).hasMessageContaining("does not know this client's");
    }
    assertThat(server.posts).isEmpty();
  }

  @Test
  void clientThatSharesNothingWithItsServerNeedsItsUrlOrKey() throws Exception {
    String open = "ca.file=ca.pem\nclient.name=pump\n";
    assertRefused(open, server.url(), "set as.url");
    assertRefused(
        "ca.file=ca.pem\nclient.id=me\nclient.auth=private_key_jwt\nclient.key=" + "A".repeat(43),
        server.url(),
        "set as.url");
    assertRefused(open + "as.key-hash=" + "A".repeat(43), server.url(), "another identity key");

    assertThat(failureOf(file(open + "as.key-hash=" + identity.hash())))
        .hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void serverThatRelaysTheProofAtTheRightUrlGetsNoCode() throws Exception {
    identity.certificates = List.of(ca.issue(TestCa.LOOPBACK).certificate());
    hintAt(server.url());

    assertThat(failureOf(file(NEW_DEVICE)))
        .hasMessageContaining("does not vouch for this certificate");
    assertThat(server.posts).isEmpty();
  }

  @Test
  void serverIsDiscoveredOnceAndSaved() throws Exception {
    Path file = file(NEW_DEVICE);
    hintAt(server.url());
    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
    assertThat(file).content().contains("as.url=" + server.url() + "\n");

    hintAt("https://127.0.0.1:1");
    assertThat(failureOf(file)).hasMessageContaining(REACHED_THE_BROKER);
    assertThat(server.posts)
        .extracting(Map.Entry::getKey)
        .containsExactly("/register", "/token", "/token");
  }

  @Test
  void serverWithTheBrokersKeyIsRefused() throws Exception {
    TestCa.Identity shared = ca.issue("localhost", TestCa.LOOPBACK);
    replaceBroker(new ScriptedBroker(shared));
    replaceServer(shared);
    assertRefused(NEW_DEVICE + "as.ca.file=ca.pem", server.url(), "the broker's own key");
  }

  @Test
  void serverFromTheBrokersCaIsRefusedWhenServersHaveTheirOwn() throws Exception {
    TestCa servers = new TestCa();
    Files.writeString(dir.resolve("servers.pem"), servers.pem());
    assertRefused(NEW_DEVICE + "as.ca.file=servers.pem", server.url(), "not from a trusted CA");

    replaceServer(servers.issue(TestCa.LOOPBACK));
    hintAt(server.url());
    assertThat(failureOf(file(NEW_DEVICE + "as.ca.file=servers.pem")))
        .hasMessageContaining(REACHED_THE_BROKER);
  }

  @Test
  void serverThatIsUntrustedOrNotWhatWasHintedIsRefused() throws Exception {
    assertRefused(NEW_DEVICE, server.url().replace("https", "http"), "must look like https");
    assertRefused(NEW_DEVICE + "as.port=1", server.url(), "is not on as.port");
    identity.url = "https://as.example";
    assertRefused(NEW_DEVICE, server.url(), "goes by another URL");
    replaceServer(new TestCa().issue(TestCa.LOOPBACK));
    assertRefused(NEW_DEVICE, server.url(), "not from a trusted CA");
  }

  @ParameterizedTest
  @CsvSource({
    "mqtt.example, mqtt.example, mqtt.example, mqtt.example",
    "mqtt.example, mqtt.example, as.example, MQTT.example",
    "mqtt.example, host7.example, host7.example, host7.example",
    "mqtt.example, *.ward.example, as.ward.example, as.ward.example",
    "mqtt.ward.example, mqtt.ward.example, as.ward.example, *.ward.example",
    "2001:db8::7, 2001:db8::7, [2001:db8:0::7], as.example",
    "mqtt.example, localhost, localhost, localhost"
  })
  void secondCertificateForOneOfTheBrokersNamesIsRefusedUnlessServersHaveTheirOwnTrust(
      String brokerHost, String brokerName, String serverHost, String serverName) throws Exception {
    X509Certificate brokers = ca.issue(brokerName).certificate();
    X509Certificate servers = ca.issue(serverName).certificate();
    assertThatThrownBy(() -> new NotTheBroker(brokerHost, brokers, serverHost, true).check(servers))
        .hasMessageContaining("shares the name");
    assertThatCode(() -> new NotTheBroker(brokerHost, brokers, serverHost, false).check(servers))
        .doesNotThrowAnyException();
  }

  @Test
  void fileThatAlsoHoldsTheBrokersCaIsNoTrustOfTheServersOwn() throws Exception {
    String servers = new TestCa().pem();
    assertThat(sourceOfTrustIn(servers)).isEqualTo(TlsSettings.TrustSource.ITS_OWN_FILE);
    assertThat(sourceOfTrustIn(servers + ca.pem()))
        .isEqualTo(TlsSettings.TrustSource.SHARED_WITH_BROKER);
  }

  @Test
  void certificatesInTheSettingsCountAsAFileDoes() throws Exception {
    String brokers = "ca.certificates=" + ca.pem().replaceAll("\\R", "\\\\n") + "\n";
    String servers = "as.ca.certificates=" + new TestCa().pem().replaceAll("\\R", "\\\\n") + "\n";

    assertThat(inline(brokers).serverTrustSource())
        .isEqualTo(TlsSettings.TrustSource.SHARED_WITH_BROKER);
    assertThat(inline(brokers + servers).serverTrustSource())
        .isEqualTo(TlsSettings.TrustSource.ITS_OWN_FILE);
    assertThatThrownBy(() -> inline(brokers + "ca.file=ca.pem")).hasMessageContaining("both given");
    assertThatThrownBy(() -> inline("ca.certificates=text"))
        .hasMessageContaining("holds no PEM certificate");
  }

  private TlsSettings inline(String lines) throws IOException {
    return TlsSettings.load(
        null, PropertiesFile.read(Files.writeString(dir.resolve("inline"), lines)), false);
  }

  @Test
  void serverUnderANameOfItsOwnIsAccepted() throws Exception {
    NotTheBroker rule =
        new NotTheBroker(
            "mqtt.example", ca.issue("mqtt.example").certificate(), "as.example", true);
    assertThatCode(() -> rule.check(ca.issue("as.example").certificate()))
        .doesNotThrowAnyException();
  }

  private TlsSettings.TrustSource sourceOfTrustIn(String pem) throws IOException {
    Files.writeString(dir.resolve("servers.pem"), pem);
    PropertiesFile settings = PropertiesFile.read(file("as.ca.file=servers.pem"));
    return TlsSettings.load(dir.resolve("ca.pem"), settings, false).serverTrustSource();
  }

  private void assertRefused(String lines, String hinted, String cause) throws IOException {
    Path file = file(lines);
    String before = Files.readString(file);
    hintAt(hinted);
    assertThat(failureOf(file)).hasMessageContainingAll("cannot discover", cause);
    assertThat(server.posts).isEmpty();
    assertThat(file).hasContent(before);
  }

  private void hintAt(String url) {
    broker.hint = new ServerHint(url + "/token", Optional.empty(), Optional.empty());
  }
}

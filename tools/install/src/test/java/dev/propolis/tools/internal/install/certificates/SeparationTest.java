package dev.propolis.tools.internal.install.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.ServerSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A site with one broker, whose CA is the issuing CA of the operator's PKI. The server is stopped.
 */
class SeparationTest {
  private static final String SERVER = "127.0.0.1";
  private static final String BROKER = "edge.example.org";

  @TempDir Path temp;
  private TestPki pki;
  private Path root;
  private StackFolder site;
  private SiteCertificate server;
  private SiteCertificate broker;

  @BeforeEach
  void init() throws Exception {
    pki = TestPki.create();
    root = Files.writeString(temp.resolve("root.pem"), PrivateCa.pem(pki.root()));
    site = new StackFolder(temp.resolve("site"));
    new ServerSetup()
        .write(
            site, "https://" + SERVER + ":" + LoopbackPorts.reserveAny(), null, null, null, null);
    InstalledEndpoints.open(site)
        .addBroker("edge", BROKER, 8883, PrivateCa.pem(pki.issuing().certificate()), false);
    Path conf = site.filesOfBroker("edge").resolve("conf");
    PrivateFiles.write(conf.resolve("propolis.jks"), pki.issue(BROKER).keyStore("secret"));
    PrivateFiles.write(
        conf.resolve("propolis-listener.xml"), "<tls><password>secret</password></tls>");
    server = SiteCertificate.of(site, null);
    broker = SiteCertificate.of(site, "edge");
  }

  @Test
  void oneCaMayServeBothUnderTheirOwnNames() throws Exception {
    trustTheRootForTheServer();
    server.install(pki.issue(SERVER), true);
    assertThat(broker.install(pki.issue(BROKER), false))
        .contains("does not say whether", "broker tls-key edge");
  }

  @Test
  void brokerGetsNoCertificateThatIsGoodForTheServer() {
    trustTheRootForTheServer();
    assertRefused(() -> broker.install(forBoth(), false), "is also for " + SERVER);
  }

  @Test
  void brokerGetsNoKeyOfACaOfTheServer() {
    trustTheRootForTheServer();
    assertRefused(
        () ->
            broker.install(
                new ServerIdentity(
                    pki.issuing().privateKey(), List.of(pki.issuing().certificate())),
                false),
        "can issue others");
  }

  @Test
  void serverGetsNoCaUnderWhichABrokerHasItsName() throws Exception {
    broker.install(forBoth(), false);
    String before = Files.readString(site.caFile());
    assertRefused(() -> server.addCa(root), "is also for " + SERVER);
    assertThat(site.caFile()).hasContent(before);
  }

  @Test
  void neitherGetsTheOthersKey() throws Exception {
    trustTheRootForTheServer();
    KeyPair ofBroker = PrivateCa.newKeyPair();
    KeyPair ofServer = PrivateCa.newKeyPair();
    broker.install(issue(ofBroker, BROKER), false);
    assertRefused(() -> server.install(issue(ofBroker, SERVER), true), "share a key");
    server.install(issue(ofServer, SERVER), true);
    assertRefused(() -> broker.install(issue(ofServer, BROKER), false), "share a key");
  }

  private void trustTheRootForTheServer() {
    assertThatThrownBy(() -> server.addCa(root)).hasMessageContaining("files are changed");
  }

  /** It stops short of the root, which the broker's host could add. */
  private ServerIdentity forBoth() throws Exception {
    return pki.issuing().issue("both", BROKER, SERVER).identity();
  }

  private ServerIdentity issue(KeyPair keys, String host) throws Exception {
    return pki.withChain(pki.issuing().issue(keys, Duration.ofDays(1), "server", host));
  }

  private static void assertRefused(ThrowingCallable step, String cause) {
    assertThatThrownBy(step).hasMessageContainingAll("could then pass for", cause);
  }
}

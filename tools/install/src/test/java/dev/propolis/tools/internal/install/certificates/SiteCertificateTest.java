package dev.propolis.tools.internal.install.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.ServerSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The steps and their guards, while the server is stopped. {@code EntryScriptsIT} has it running.
 */
class SiteCertificateTest {
  private static final Duration MONTH = Duration.ofDays(30);

  @TempDir Path temp;
  private StackFolder site;
  private SiteCertificate certificates;

  @BeforeEach
  void init() throws Exception {
    site = new StackFolder(temp.resolve("site"));
    new ServerSetup()
        .write(site, "https://127.0.0.1:" + LoopbackPorts.reserveAny(), null, null, null, null);
    certificates = SiteCertificate.of(site, null);
  }

  @Test
  void renewalKeepsTheCaAndUnlessAskedTheKey() throws Exception {
    X509Certificate first = shown().certificate();
    List<X509Certificate> cas = cas();

    certificates.renew(MONTH, false, false);
    assertThat(shown().certificate().getNotAfter()).isCloseTo(Instant.now().plus(MONTH), 600_000);
    assertThat(shown().certificate().getPublicKey()).isEqualTo(first.getPublicKey());

    certificates.renew(Duration.ofDays(36_500), true, false);
    assertThat(shown().certificate().getPublicKey()).isNotEqualTo(first.getPublicKey());
    assertThat(shown().certificate().getNotAfter()).isEqualTo(cas.get(0).getNotAfter());
    assertThat(cas()).isEqualTo(cas).containsExactly(ChainCheck.check(shown(), cas, "127.0.0.1"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void crashAfterAnyWriteOfARenewalLeavesAPairThatTheNextOneRenews(int written) throws Exception {
    ServerIdentity next =
        CaKeys.ofServer(site).open(cas().get(0)).issue("server", "127.0.0.1").identity();
    for (Map.Entry<Path, String> write :
        new ServerHolder(site, InstalledEndpoints.open(site)).writesFor(next).subList(0, written)) {
      PrivateFiles.write(write.getKey(), write.getValue());
    }

    assertThat(TlsKeyPairs.isKeyOf(shown().key(), shown().certificate())).isTrue();
    certificates.renew(MONTH, false, false);
    assertThat(site.server().resolve("tls-key.pem")).hasContent(PrivateCa.pem(shown().key()));
  }

  @Test
  void keyOfTheCaIsPrivateAndServesNoBroker() throws Exception {
    X509Certificate ca = cas().get(0);
    Path key = CaKeys.ofServer(site).fileOf(ca);
    assertThat(key).hasParent(site.caKeys());
    assertThat(Files.getPosixFilePermissions(key))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(CaKeys.ofBroker(site, "server").has(ca)).isFalse();
    assertThatThrownBy(() -> SiteCertificate.of(site, "..")).hasMessageContaining("has not set up");
  }

  @Test
  void siteWithoutItsCaKeyChangesCaInOrder() throws Exception {
    PrivateFiles.deleteTree(site.caKeys());
    assertThatThrownBy(() -> certificates.renew(MONTH, false, false))
        .hasMessageContaining("certificate add-ca");

    withoutTheServer(() -> certificates.addCa(null));
    List<X509Certificate> both = cas();
    withoutTheServer(() -> certificates.addCa(null));
    assertThat(cas()).hasSize(2).isEqualTo(both);
    assertThat(site.clients().resolve("as-ca.pem")).hasSameTextualContentAs(site.caFile());
    assertThatThrownBy(() -> certificates.renew(MONTH, false, false))
        .hasMessageContaining("is not at");
    assertThatThrownBy(() -> certificates.dropOldCas(null))
        .hasMessageContaining("not from the newest CA yet");

    certificates.renew(MONTH, false, true);
    withoutTheServer(() -> certificates.dropOldCas(null));
    assertThat(cas()).containsExactly(both.get(1));
    certificates.renew(MONTH, false, false);
  }

  @Test
  void ownCertificateNeedsItsCaTrustedFirst() throws Exception {
    X509Certificate old = cas().get(0);
    TestPki pki = TestPki.create();
    ServerIdentity own = pki.issue("127.0.0.1");
    Path root = Files.writeString(temp.resolve("root.pem"), PrivateCa.pem(pki.root()));
    assertThatThrownBy(() -> certificates.install(own, true))
        .hasMessageContaining("certificate add-ca");
    assertThatThrownBy(() -> certificates.dropOldCas(root)).hasMessageContaining("not trusted yet");

    withoutTheServer(() -> certificates.addCa(root));
    assertThatThrownBy(() -> certificates.install(own, false))
        .hasMessageContaining("--from-new-ca");
    assertThatThrownBy(() -> certificates.install(pki.issue("elsewhere"), true))
        .hasMessageContaining("is not for 127.0.0.1");
    assertThatThrownBy(() -> certificates.dropOldCas(root))
        .hasMessageContaining("vouches for the present");
    certificates.renew(MONTH, false, false);
    assertThat(ChainCheck.caOf(shown().chain(), cas())).contains(old);

    certificates.install(own, true);
    certificates.install(pki.issue("127.0.0.1"), false);
    withoutTheServer(() -> certificates.dropOldCas(null));
    assertThat(site.caKeys()).isEmptyDirectory();
  }

  @Test
  void newCaDoesNotVouchForTheOldKey() throws Exception {
    X509Certificate stolen = shown().certificate();
    withoutTheServer(() -> certificates.addCa(null));
    certificates.renew(MONTH, false, true);
    assertThat(shown().certificate().getPublicKey()).isNotEqualTo(stolen.getPublicKey());
  }

  @Test
  void filesThatTheServerDoesNotReadAreNotRenewed() throws Exception {
    Path settings = site.server().resolve("application.properties");
    Files.writeString(settings, Files.readString(settings).replace("=tls.pem", "=other.pem"));
    assertThatThrownBy(() -> certificates.renew(MONTH, false, false))
        .hasMessageContaining("names other files");
  }

  private static void withoutTheServer(ThrowingCallable step) {
    assertThatThrownBy(step)
        .hasMessageContainingAll("files are changed", "is the authorization server running?");
  }

  private ServerIdentity shown() throws Exception {
    return new ServerHolder(site, InstalledEndpoints.open(site)).identity();
  }

  private List<X509Certificate> cas() throws IOException {
    return PemTrust.certificates("CA file", site.caFile());
  }
}

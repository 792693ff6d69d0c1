package dev.propolis.tools.internal.install.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.crypto.TlsKeyPairs;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.ServerIdentity;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.install.ServerSetup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What {@code init server} makes of an operator's own certificate. OpenSSL writes the key files.
 */
class OwnCertificateTest {
  private static final String HOST = "as.example.org";
  private static final String PASSWORD = "hunter2 ";

  @TempDir Path temp;
  private TestPki pki;
  private ServerIdentity good;

  @BeforeEach
  void issue() throws Exception {
    pki = TestPki.create();
    good = pki.issue(HOST);
    Files.writeString(temp.resolve("password"), PASSWORD + "\n");
  }

  @Test
  void keyOfAnotherCertificateIsRefused() throws Exception {
    assertRefused(
        new ServerIdentity(pki.issue(HOST).key(), good.chain()),
        "the key is not that of the certificate 'CN=server'");
  }

  @Test
  void chainInTheWrongOrderIsRefused() throws Exception {
    X509Certificate issuing = pki.issuing().certificate();
    assertRefused(
        new ServerIdentity(good.key(), List.of(issuing, good.certificate())),
        "the chain is reversed");
    assertRefused(
        new ServerIdentity(good.key(), List.of(good.certificate(), pki.root(), issuing)),
        "'CN=server' is followed by 'CN=Root', which has not signed it");
  }

  @Test
  void chainThatDoesNotReachTheCaIsRefused() throws Exception {
    assertRefused(
        new ServerIdentity(good.key(), List.of(good.certificate())),
        "does not reach the CA: it ends at a certificate from 'CN=Issuing', and the CA is 'CN=Root'");
    assertRefused(TestPki.create().issue(HOST), "does not reach the CA");
  }

  @Test
  void certificateThatClientsWouldRefuseIsRefused() throws Exception {
    assertRefused(pki.issue("other.example.org"), "is not for as.example.org");
    assertRefused(pki.issue("*.org"), "is not for as.example.org");
    assertRefused(
        pki.withChain(
            pki.issuing().issue(PrivateCa.newKeyPair(), Duration.ofHours(-1), "server", HOST)),
        "'CN=server' is valid only from");
    PrivateCa.Server underALeaf =
        new PrivateCa(good.certificate(), good.key()).issue("below", HOST);
    assertRefused(
        new ServerIdentity(
            underALeaf.keys().getPrivate(),
            List.of(underALeaf.certificate(), good.certificate(), pki.issuing().certificate())),
        "clients would refuse this chain");
  }

  @Test
  void wildcardIsTakenAndNoCaKeyIsMade() throws Exception {
    init(write(pki.issue("*.EXAMPLE.org")));
    assertThat(temp.resolve("site/ca-keys")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pkcs8 -topk8 -v2 aes256 -in key",
        "ec -aes128 -in key",
        "pkcs12 -export -in chain -inkey key"
      })
  void encryptedKeyOpensWithItsPasswordAlone(String openssl) throws Exception {
    IdentityFiles plain = write(good);
    Process process =
        new ProcessBuilder(
                ("openssl " + openssl + " -passout file:password -out locked").split(" ", -1))
            .directory(temp.toFile())
            .start();
    assertThat(process.waitFor()).isZero();
    boolean isStore = openssl.startsWith("pkcs12");
    Path chain = isStore ? temp.resolve("locked") : plain.chain();
    Path key = isStore ? null : temp.resolve("locked");

    assertThatThrownBy(() -> init(new IdentityFiles(chain, key, null)))
        .hasMessageContaining("is encrypted; give its password in --key-password-file");
    Path wrong = Files.writeString(temp.resolve("wrong"), PASSWORD.strip());
    assertThatThrownBy(() -> init(new IdentityFiles(chain, key, wrong)))
        .hasMessageEndingWith("does not open with that password");
    init(new IdentityFiles(chain, key, temp.resolve("password")));

    ServerIdentity written =
        new IdentityFiles(
                temp.resolve("site/as/tls.pem"), temp.resolve("site/as/tls-key.pem"), null)
            .read();
    assertThat(written.chain()).isEqualTo(good.chain());
    assertThat(TlsKeyPairs.isKeyOf(written.key(), good.certificate())).isTrue();
  }

  @Test
  void fileWithoutAUsableKeyIsNamed() throws Exception {
    IdentityFiles files = write(good);
    assertThatThrownBy(() -> init(new IdentityFiles(files.chain(), null, null)))
        .hasMessageContaining("chain must hold one PEM private key, and holds 0");
    assertThatThrownBy(() -> init(new IdentityFiles(temp.resolve("password"), null, null)))
        .hasMessageContaining("cannot be read as PEM, PKCS#12 or JKS");
    Files.writeString(files.key(), "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----");
    assertThatThrownBy(() -> init(files)).hasMessageContaining("damaged private key");
  }

  private void assertRefused(ServerIdentity identity, String cause) {
    assertThatThrownBy(() -> init(write(identity)))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(cause);
    assertThat(temp.resolve("site")).doesNotExist();
  }

  private IdentityFiles write(ServerIdentity identity) throws Exception {
    return new IdentityFiles(
        Files.writeString(temp.resolve("chain"), PrivateCa.pem(identity.chain())),
        Files.writeString(temp.resolve("key"), PrivateCa.pem(identity.key())),
        null);
  }

  private void init(IdentityFiles files) throws Exception {
    Path ca = Files.writeString(temp.resolve("ca"), PrivateCa.pem(pki.root()));
    new ServerSetup()
        .write(
            new StackFolder(temp.resolve("site")),
            "https://" + HOST,
            null,
            null,
            new ServerSetup.OwnCertificate(files, ca),
            null);
  }
}

package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.as.internal.settings.BadSettingException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String ADMIN_TOKEN_FILE = "propolis.admin-token-file";
  private static final String PRIVATE_KEY = "server.ssl.certificate-private-key";

  private final TestClock clock = new TestClock();
  @TempDir private Path folder;
  private Installation installation;

  @BeforeEach
  void install() throws Exception {
    installation = new Installation(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "server.address",
        "server.port",
        "server.ssl.certificate",
        PRIVATE_KEY,
        "propolis.issuer",
        "propolis.data-dir",
        "propolis.master-key-file",
        ADMIN_TOKEN_FILE
      })
  void aMissingSettingStopsTheStart(String name) {
    installation.useEmbeddedDatabase();
    installation.unset(name);

    assertThat(failure()).isEqualTo("The setting " + name + " is missing.");
  }

  @ParameterizedTest
  @CsvSource({
    "server.ssl.enabled, false",
    "server.address, [::x]",
    "server.port, 65536",
    "server.port, -1",
    "server.ssl.certificate, absent.pem",
    PRIVATE_KEY + ", absent.pem",
    "propolis.issuer, http://as.example",
    "propolis.issuer, https://user:password@as.example",
    ADMIN_TOKEN_FILE + ", absent",
    "propolis.token-lifetime, 1999ms",
    "propolis.token-lifetime, 86401s",
    "propolis.token-lifetime, -1h",
    "propolis.token-lifetime, soon",
    "propolis.secret-lifetime, soon",
    "propolis.secret-lifetime, 3651d",
    "propolis.open-registration-limit, true",
    "propolis.master-key-file, absent",
    "propolis.spare-master-key-file, absent",
    "propolis.rate-limit.client, -5",
    "propolis.rate-limit.logins, off",
    "management.server.port, -1",
    "server.forward-headers-strategy, framework",
    "server.ssl.client-auth, need"
  })
  void aBadSettingStopsTheStartAndIsNotQuoted(String name, String value) {
    installation.set(name, value);

    assertThat(failure()).startsWith("The setting " + name + " ").doesNotContain(value);
  }

  @Test
  void aKeyOfAnotherCertificateStopsTheStart() throws Exception {
    installation.set(PRIVATE_KEY, new Installation(folder.resolve("other")).get(PRIVATE_KEY));

    assertThat(failure()).contains("not the certificate's");
  }

  @Test
  void aRenewalThatCrashedBetweenItsFilesStartsWithTheCertificatesKey() throws Exception {
    SelfSigned old = SelfSigned.ec();
    SelfSigned renewed = SelfSigned.ec();
    installation.useCertificate(renewed);
    installation.setFile(PRIVATE_KEY, old.privateKeyPem() + renewed.privateKeyPem());

    try (TestServer server = new TestServer(installation, clock)) {
      server.api.admin("GET", "/root").expect(200);
    }
  }

  @Test
  void askingForCertificatesWithoutAnAnchorStopsTheStart() {
    installation.set("server.ssl.client-auth", "want");

    assertThat(failure()).isEqualTo("The setting server.ssl.trust-certificate is missing.");
  }

  @Test
  void believingProxiesWithoutNamingThemStopsTheStart() {
    installation.set("server.forward-headers-strategy", "native");

    assertThat(failure()).contains("server.tomcat.remoteip.internal-proxies is missing");
  }

  @Test
  void anExpiredCertificateStopsTheStart() {
    clock.advance(Duration.ofDays(31));

    assertThat(failure()).contains("server.ssl.certificate", "expired");
  }

  static Stream<String> badAdminTokens() {
    return Stream.of(
        "",
        "\uFEFF  " + "x".repeat(31) + "\r\n",
        "x".repeat(32) + "\n" + "x".repeat(32),
        "é".repeat(32),
        "x".repeat(5000));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badAdminTokens")
  void aWeakOrUnsendableAdminTokenStopsTheStart(String content) throws Exception {
    installation.setFile(ADMIN_TOKEN_FILE, content);

    assertThat(failure()).contains(ADMIN_TOKEN_FILE).doesNotContain("xxxx");
  }

  @Test
  void takesATokenFileFromAWindowsEditor() throws Exception {
    String token = "t".repeat(32);
    installation.setFile(ADMIN_TOKEN_FILE, "\uFEFF " + token + "\r\n");

    try (TestServer server = new TestServer(installation, clock)) {
      server.api.send("GET", "/admin/v1/root", "Bearer " + token).expect(200);
    }
  }

  @Test
  void aLifetimeWithoutAUnitIsInSeconds() throws Exception {
    installation.set("propolis.token-lifetime", "3000");

    try (TestServer server = new TestServer(installation, clock)) {
      server.api.addBroker("edge");
      assertThat(server.api.token(server.api.addClient("a")).json().get("expires_in").intValue())
          .isEqualTo(3000);
    }
  }

  private String failure() {
    String message =
        assertThrows(BadSettingException.class, () -> new TestServer(installation, clock).close())
            .getMessage();
    assertThat(folder.resolve("data")).doesNotExist();
    return message;
  }
}

package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.internal.settings.DatabaseSettings;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class DatabaseSettingsTest {
  private static final String URL = "propolis.database.url";

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://127.0.0.1/p, disable",
    "jdbc:postgresql://127.0.0.1/p?ssl=true, verify-full",
    "jdbc:postgresql://db.example/p, verify-full",
    "jdbc:postgresql://localhost.example/p, verify-full",
    "'jdbc:postgresql://localhost,db.example/p', verify-full",
    "jdbc:postgresql://db.example/p?sslmode=disable, disable"
  })
  void aDatabaseOnAnotherMachineIsVerifiedUnlessTlsIsTurnedOff(String url, String mode) {
    assertThat(((DatabaseSettings.Postgres) read(Map.of(URL, url))).sslMode()).isEqualTo(mode);
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:postgresql://db.example/p?sslmode=require, certificate",
    "jdbc:postgresql://db.example/p?sslmode=prefer, certificate",
    "jdbc:postgresql://db.example/p?sslfactory=org.postgresql.ssl.NonValidatingFactory, certificate",
    "jdbc:postgresql://db.example/p?password=hunter2, password-file",
    "jdbc:postgresql://db.example/p?sslpassword=hunter2, propolis.database.ssl-password-file",
    "postgres://me:hunter2@db.example/p, password-file",
    "jdbc:h2:mem:p, jdbc:postgresql://HOST"
  })
  void aUrlThatIsUnsafeOrNotPostgresIsRefused(String url, String cause) {
    assertThatThrownBy(() -> read(Map.of(URL, url)))
        .hasMessageContainingAll(URL, cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void halfOfTheSettingsForPostgresDoNotFallBackToTheEmbeddedDatabase() {
    assertThatThrownBy(() -> read(Map.of("propolis.data-dir", "data")))
        .hasMessageContaining(URL + " is missing");
    assertThatThrownBy(() -> read(Map.of("propolis.data-dir", "data", URL, "jdbc:postgresql:p")))
        .hasMessageContaining("choose one");
  }

  @Test
  @EnabledIf("dev.propolis.as.Postgres#isChosen")
  void aDatabaseThatCannotBeUsedStopsTheStartWithItsCause() throws Exception {
    Installation installation = new Installation(folder);
    installation.set(URL, installation.postgres.url() + "?sslmode=verify-full");
    assertThat(TestServer.failureToStart(installation)).contains(URL, "does not support SSL");

    installation.use(Postgres.create("ENCODING 'LATIN1' TEMPLATE template0"));
    assertThat(TestServer.failureToStart(installation)).contains(URL, "UTF8");

    installation.setFile("propolis.database.password-file", "hunter2");
    assertThat(TestServer.failureToStart(installation))
        .contains(URL, "password authentication failed")
        .doesNotContain("hunter2");
  }

  @Test
  @EnabledIf("dev.propolis.as.Postgres#isChosen")
  void tlsChecksTheDatabaseAndShowsAnEncryptedClientKey() throws Exception {
    SelfSigned database = SelfSigned.ec();
    SelfSigned client = SelfSigned.ec();
    Path ca = Files.writeString(folder.resolve("server.crt"), database.certificatePem());
    Files.writeString(folder.resolve("server.key"), database.privateKeyPem());
    Path otherCa = Files.writeString(folder.resolve("clients.crt"), client.certificatePem());
    Path key = folder.resolve("client.p12");
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "user",
        client.pair().getPrivate(),
        "hunter2".toCharArray(),
        new X509Certificate[] {client.certificate()});
    try (OutputStream output = Files.newOutputStream(key)) {
      store.store(output, "hunter2".toCharArray());
    }

    try (Postgres.Server postgres = Postgres.Server.start(folder.toString())) {
      String url =
          "jdbc:postgresql://%s:"
              + postgres.port()
              + "/postgres?sslmode=verify-full&sslrootcert=%s&sslkey=%s";
      Installation installation = new Installation(folder.resolve("as"));
      installation.set(URL, url.formatted(Installation.LOOPBACK, ca, key));
      installation.setFile("propolis.database.ssl-password-file", "hunter2\n");
      try (TestServer server = new TestServer(installation, new TestClock())) {
        server.api.addBroker("edge");
      }

      installation.set(URL, url.formatted(Installation.LOOPBACK, otherCa, key));
      assertThat(TestServer.failureToStart(installation)).contains(URL, "not from a trusted CA");
      installation.set(URL, url.formatted("localhost", ca, key));
      assertThat(TestServer.failureToStart(installation))
          .contains(URL, "hostname localhost could not be verified");
      installation.set(URL, url.formatted(Installation.LOOPBACK, ca, key));
      installation.setFile("propolis.database.ssl-password-file", "hunter3");
      assertThat(TestServer.failureToStart(installation))
          .contains("ssl-password-file")
          .doesNotContain("hunter");
    }
  }

  private static DatabaseSettings read(Map<String, Object> settings) {
    StandardEnvironment environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("user", Map.of("propolis.database.user", "p")));
    environment.getPropertySources().addFirst(new MapPropertySource("test", settings));
    return DatabaseSettings.read(environment);
  }
}

package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.internal.settings.DatabaseSettings;
import java.nio.file.Path;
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

  private static DatabaseSettings read(Map<String, Object> settings) {
    StandardEnvironment environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("user", Map.of("propolis.database.user", "p")));
    environment.getPropertySources().addFirst(new MapPropertySource("test", settings));
    return DatabaseSettings.read(environment);
  }
}

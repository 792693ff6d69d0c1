package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.protocol.internal.grant.Grant;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
  private final TestClock clock = new TestClock();
  @TempDir private Path folder;
  private Installation installation;

  @BeforeEach
  void install() throws Exception {
    installation = new Installation(folder);
  }

  @Test
  void keysPolicyAndExpiryBoundsSurviveARestartWithAShorterLifetime() throws Exception {
    installation.set("propolis.token-lifetime", "24h");
    RegisteredBroker broker;
    Login client;
    Answer before;
    try (TestServer server = new TestServer(installation, clock)) {
      broker = server.api.addBroker("edge");
      client = server.api.addClient("monitor");
      server.api.protect("ward/#", "sealed").expect(200);
      before = server.api.tokenAndGrant(client);
    }
    clock.advance(Duration.ofMinutes(1));
    installation.set("propolis.token-lifetime", "2s");

    try (TestServer server = new TestServer(installation, clock)) {
      Api api = server.api;
      Grant older = api.verifyGrant(before);
      Answer after = api.tokenAndGrant(client);

      assertThat(api.verifyToken(before, broker, clock).expiresAt()).isEqualTo(older.expiresAt());
      assertThat(api.verifyToken(after, broker, clock).expiresAt())
          .isEqualTo(clock.peek().plusSeconds(2).truncatedTo(ChronoUnit.SECONDS));
      assertThat(api.verifyGrant(after).policy()).isEqualTo(older.policy());
      assertThat(grantSigningKey(after)).isEqualTo(grantSigningKey(before));
      assertThat(api.protect("ward/#", "e2e").instant("older_grants_expire_at"))
          .isEqualTo(older.expiresAt());
      assertThat(api.revoke(client).instant("credentials_expire_at")).isEqualTo(older.expiresAt());
      api.time(broker.login(), new byte[32]).expect(200);
    }
  }

  @Test
  void theDatabaseIsPrivateWhateverItsFolderIsCalled() throws Exception {
    installation.useEmbeddedDatabase();
    Path data = Files.createDirectory(folder.resolve("däta 数据;MODE=nonsense %3B"));
    Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rwxr-xr-x"));
    installation.set("propolis.data-dir", data.toString());

    try (TestServer server = new TestServer(installation, clock)) {
      server.api.addClient("findable");
    }

    Path database = data.resolve("propolis.mv.db");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data)))
        .isEqualTo("rwx------");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(database)))
        .isEqualTo("rw-------");
    assertThat(database).isNotEmptyFile();
  }

  @Test
  void aSharedFolderIsRefusedAndLeftAsItIs() throws Exception {
    installation.useEmbeddedDatabase();
    Set<PosixFilePermission> open = PosixFilePermissions.fromString("rwxr-xr-x");
    Path shared = Files.createDirectory(folder.resolve("shared"));
    Files.createFile(shared.resolve("another's"));
    Files.setPosixFilePermissions(shared, open);
    installation.set("propolis.data-dir", shared.toString());

    assertStartFails("open to other users");
    assertThat(Files.getPosixFilePermissions(shared)).isEqualTo(open);
  }

  @Test
  void aFileOrAPathThatH2WouldMisreadIsRefused() {
    installation.useEmbeddedDatabase();
    installation.set("propolis.data-dir", installation.get("server.ssl.certificate"));
    assertStartFails("does not name a folder");

    installation.set("propolis.data-dir", folder.resolve("a\\b").toString());
    assertStartFails("backslash");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DELETE FROM signing_key WHERE purpose = 'ROOT' | ROOT key is missing
          UPDATE signing_key SET key_format = 2 | unknown format 2
          """)
  void aKeyThatIsMissingOrUnreadableStopsTheStart(String damage, String message) throws Exception {
    try (TestServer server = new TestServer(installation, clock)) {
      server.database().sql(damage).update();
    }

    assertStartFails(message);
  }

  @Test
  void aNewerSchemaStopsTheStart() throws Exception {
    try (TestServer server = new TestServer(installation, clock)) {
      server
          .database()
          .sql(
              """
          INSERT INTO "flyway_schema_history" ("installed_rank", "version", "description", "type",
              "script", "installed_by", "execution_time", "success")
          VALUES (999, '999', 'future', 'SQL', 'V999__future.sql', 'test', 0, TRUE)
          """)
          .update();
    }

    assertStartFails("schema");
  }

  @Test
  void aFirstStartThatEndedInsideTheMigrationIsFinishedByTheNext() throws Exception {
    try (TestServer server = new TestServer(installation, clock)) {
      server.database().sql("DROP TABLE protection").update();
      server
          .database()
          .sql("DELETE FROM \"flyway_schema_history\" WHERE \"version\" IS NOT NULL")
          .update();
    }

    try (TestServer server = new TestServer(installation, clock)) {
      server.api.protect("a", "sealed").expect(200);
    }
  }

  private void assertStartFails(String message) {
    assertThatThrownBy(() -> new TestServer(installation, clock).close())
        .rootCause()
        .isInstanceOf(BadSettingException.class)
        .hasMessageContainingAll(installation.databaseSetting(), message);
  }

  private static byte[] grantSigningKey(Answer answer) {
    return Arrays.copyOfRange(answer.bytes("propolis_grant"), 8, 40);
  }
}

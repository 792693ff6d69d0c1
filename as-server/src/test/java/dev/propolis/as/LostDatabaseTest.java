package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.propolis.as.Api.Login;
import dev.propolis.as.internal.store.Database;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.FileSystemUtils;

/** Each test starts from the files that a kill leaves just after a revocation, and damages them. */
class LostDatabaseTest {
  private static final String DATABASE = "propolis.mv.db";
  private static final String COUNTER = "propolis.commits";
  private static final int BLOCK = 4096;

  @TempDir private static Path folder;
  private static Installation installation;
  private static Path site;
  private static Path data;
  private static Path database;
  private static Path keyUse;
  private static Login revoked;
  private static byte[] beforeTheRevocation;

  @BeforeAll
  static void revokeAndKill() throws Exception {
    site = folder.toRealPath().resolve("site");
    installation = new Installation(site);
    installation.useEmbeddedDatabase();
    data = installation.dataFolder();
    database = data.resolve(DATABASE);
    keyUse = Path.of(installation.get("propolis.master-key-file") + ".used");
    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.addBroker("edge");
      revoked = server.api.addClient("revoked");
      beforeTheRevocation = Files.readAllBytes(database);
      server.api.revoke(revoked).expect(200);
      FileSystemUtils.copyRecursively(site, folder.resolve("killed"));
    }
  }

  @BeforeEach
  void putBack() throws IOException {
    FileSystemUtils.deleteRecursively(site);
    FileSystemUtils.copyRecursively(folder.resolve("killed"), site);
  }

  @Test
  void aFileThatIsCutShortIsRefusedAtEveryStart() throws Exception {
    cutTo(lastBlockOfTheRevocation());

    for (int start = 0; start < 2; start++) {
      // A cut in the middle can take the keys too.
      assertThat(assertRefused()).containsAnyOf("cut short", "has no keys", "does not open");
    }
  }

  @Test
  void anOlderFileIsRefusedUntilItIsAcceptedAndThatCountsOnce() throws Exception {
    Files.write(database, beforeTheRevocation);
    Path acceptance = data.resolve("accept-older-database");
    assertRefused("lacks at least its last 1 commits", acceptance.toString());

    Files.createFile(acceptance);
    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.token(revoked).expect(200);
    }

    Files.write(database, beforeTheRevocation);
    assertRefused("lacks at least");
  }

  @Test
  void anEmptyOrMissingFileIsRefusedEvenIfOnlyTheCounterShowsIt() throws Exception {
    Files.deleteIfExists(keyUse);
    cutTo(0);
    assertRefused("is empty");

    Files.delete(database);
    assertRefused("is missing");
  }

  @Test
  void aLostFolderIsRefusedUntilTheOperatorAsksForANewSite() throws Exception {
    FileSystemUtils.deleteRecursively(data);
    assertRefused("is missing", keyUse.toString());
    assertRefused("is missing");

    Files.delete(keyUse);
    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.addBroker("edge");
    }
  }

  @Test
  void aFileThatIsOlderWhenItIsOpenedAgainServesNothing() throws Exception {
    try (TestServer server = new TestServer(installation, new TestClock())) {
      Database health = server.bean("database", Database.class);
      byte[] whole = Files.readAllBytes(database);
      // H2 keeps the file that it has open, and the pool may open the next one at any moment.
      replaceAtOnce(beforeTheRevocation);
      failTheDatabase(server);

      server.api.token(revoked).expectError(503, "temporarily_unavailable");
      assertThat(health.isReachable()).isFalse();

      replaceAtOnce(whole);
      await().atMost(Duration.ofMinutes(1)).until(health::isReachable);
      server.api.token(revoked).expectError(401, "invalid_client");
    }
  }

  @Test
  void aFileThatIsWholeWhenItIsOpenedAgainServesTheNextRequest() throws Exception {
    try (TestServer server = new TestServer(installation, new TestClock())) {
      failTheDatabase(server);

      server.api.token(revoked).expectError(401, "invalid_client");
    }
  }

  @Test
  void aDamagedCounterIsRefused() throws Exception {
    Files.write(data.resolve(COUNTER), new byte[0]);

    assertRefused(COUNTER + " is damaged");
  }

  @Test
  void aFileThatCannotBeReachedIsNoCauseToRestore() throws Exception {
    // Permissions do not stop root, but a link to itself stops everyone.
    Files.delete(data.resolve(COUNTER));
    Files.createSymbolicLink(data.resolve(COUNTER), data.resolve(COUNTER));
    assertThat(TestServer.failureToStart(installation))
        .contains(COUNTER, "permissions")
        .doesNotContain("backup");
  }

  @Test
  void aFileByItselfThatAnotherServerHasOpenIsNoFaultOfTheDisk() throws Exception {
    leaveOnlyTheDatabase();

    try (FileChannel other = FileChannel.open(database, StandardOpenOption.WRITE)) {
      other.lock();

      assertThat(TestServer.failureToStart(installation)).contains("another running server uses");
    }
  }

  @Test
  void aFileByItselfOpensWholeAndIsWatchedFromThenOn() throws Exception {
    leaveOnlyTheDatabase();

    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.token(revoked).expectError(401, "invalid_client");
    }

    assertThat(keyUse).exists();
    Files.write(database, beforeTheRevocation);
    assertRefused("lacks at least");
  }

  @Test
  void aFileByItselfIsRefusedWhereItShowsItsOwnLoss() throws Exception {
    leaveOnlyTheDatabase();
    cutTo(Files.size(database) - 1);
    assertRefused("is cut short");

    cutTo(2 * BLOCK);
    assertRefused("");

    cutTo(0);
    assertRefused("is empty");
  }

  @Test
  void aKillBeforeTheCounterIsWrittenLosesNothing() throws Exception {
    Files.deleteIfExists(keyUse);
    Files.writeString(data.resolve(COUNTER), "propolis commits 1 000000000000000000\n");

    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.token(revoked).expectError(401, "invalid_client");
    }
  }

  @Test
  void aKillAfterAWriteIntoFreedSpaceLosesNothing() throws Exception {
    Path killed = folder.resolve("killed in freed space");
    int clients = 0;
    try (TestServer server = new TestServer(installation, new TestClock())) {
      // By default H2 uses freed space after 45 seconds.
      server.database().sql("SET RETENTION_TIME 0").update();
      do {
        assertThat(++clients).as("writes until H2 by itself would miss one").isLessThan(500);
        server.api.addClient("client" + clients);
        FileSystemUtils.deleteRecursively(killed);
        FileSystemUtils.copyRecursively(data, killed);
      } while (version(killed, new MVStore.Builder())
          == version(killed, new MVStore.Builder().recoveryMode()));
    }
    FileSystemUtils.deleteRecursively(data);
    Files.move(killed, data);

    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.admin("GET", "/clients/client" + clients + "/rules").expect(200);
    }
  }

  @Test
  void noChangeBeginsUntilTheOneBeforeItIsStored() throws Exception {
    try (TestServer server = new TestServer(installation, new TestClock())) {
      Ledger ledger = server.bean("ledger", Ledger.class);
      CountDownLatch begun = new CountDownLatch(1);
      Thread next =
          new Thread(
              () ->
                  ledger.commit(
                      () -> {
                        begun.countDown();
                        return true;
                      }));
      AtomicBoolean overlapped = new AtomicBoolean();

      ledger.commit(
          () -> {
            // H2 has let go of the rows by then.
            TransactionSynchronizationManager.registerSynchronization(
                new TransactionSynchronization() {
                  @Override
                  public void afterCommit() {
                    next.start();
                    await()
                        .until(
                            () -> begun.getCount() == 0 || next.getState() == Thread.State.WAITING);
                    overlapped.set(begun.getCount() == 0);
                  }
                });
            return true;
          });

      next.join();
      assertThat(overlapped).isFalse();
      assertThat(begun.getCount()).isZero();
    }
  }

  private static long version(Path dataFolder, MVStore.Builder reader) {
    try (MVStore store =
        reader.fileName(dataFolder.resolve(DATABASE).toString()).readOnly().open()) {
      return store.getCurrentVersion();
    }
  }

  @Test
  void aFirstStartThatWasKilledBeforeItsFirstWriteIsFinishedByTheNext() throws Exception {
    Files.deleteIfExists(keyUse);
    Files.writeString(data.resolve(COUNTER), "propolis commits 1 000000000000000000\n");
    cutTo(0);

    try (TestServer server = new TestServer(installation, new TestClock())) {
      server.api.addBroker("edge");
    }
  }

  @Test
  void whereTheMasterKeysFolderTakesNoFileTheNoteLiesBesideTheData() throws Exception {
    // Permissions do not stop root, but a name that leaves no room for the suffix stops everyone.
    String setting = "propolis.master-key-file";
    String key = installation.get(setting);
    Path longName = Files.copy(Path.of(key), site.resolve("k".repeat(255)));
    installation.set(setting, longName.toString());
    try {
      new TestServer(installation, new TestClock()).close();
      FileSystemUtils.deleteRecursively(data);

      assertRefused("is missing", data + ".used");
    } finally {
      installation.set(setting, key);
    }
  }

  private static void failTheDatabase(TestServer server) {
    // The statement itself can fail if the pool is adding a connection.
    HikariDataSource pool = server.bean("dataSource", HikariDataSource.class);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> pool.getHikariPoolMXBean().getTotalConnections() == pool.getMaximumPoolSize());
    server.database().sql("SHUTDOWN IMMEDIATELY").update();
  }

  private static void leaveOnlyTheDatabase() throws IOException {
    Files.deleteIfExists(keyUse);
    Files.deleteIfExists(data.resolve(COUNTER));
  }

  /** H2 reuses freed blocks, so the end of the file can hold nothing that is needed. */
  private static int lastBlockOfTheRevocation() throws IOException {
    byte[] after = Files.readAllBytes(database);
    byte[] before = Arrays.copyOf(beforeTheRevocation, after.length);
    int start = after.length - BLOCK;
    while (Arrays.equals(after, start, start + BLOCK, before, start, start + BLOCK)) {
      start -= BLOCK;
    }
    return start;
  }

  /** A running server tries the file at any moment, and must not meet one that is half written. */
  private static void replaceAtOnce(byte[] content) throws IOException {
    SecretFile.replace(database, content);
  }

  private static void cutTo(long size) throws IOException {
    Files.write(database, Arrays.copyOf(Files.readAllBytes(database), (int) size));
  }

  private static String assertRefused(String... words) {
    String cause = TestServer.failureToStart(installation);
    assertThat(cause).contains(database.toString(), "Backup and restore");
    Stream.of(words).forEach(assertThat(cause)::contains);
    return cause;
  }
}

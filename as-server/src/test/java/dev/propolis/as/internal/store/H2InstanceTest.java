package dev.propolis.as.internal.store;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class H2InstanceTest {
  @TempDir private Path folder;
  private String url;
  private H2Instance instance;

  @BeforeEach
  void open() throws Exception {
    url = "jdbc:h2:" + folder.resolve("site") + ";WRITE_DELAY=0";
    instance = new H2Instance(url);
  }

  @AfterEach
  void close() throws Exception {
    instance.close();
  }

  @Test
  void aFurtherConnectionWritesToTheSameInstance() throws Exception {
    try (Connection connection = instance.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE revoked AS SELECT 7 AS id");

      assertThat(instance.owns(connection)).isTrue();
    }
    assertThat(instance.jdbc().sql("SELECT id FROM revoked").query(Long.class).single())
        .isEqualTo(7);
  }

  @Test
  void connectingAfterAFailureLeavesTheFileAsItWasForItsRecovery() throws Exception {
    instance.abandon();
    Path file = folder.resolve("site.mv.db");
    byte[] left = Files.readAllBytes(file);

    assertThatThrownBy(instance::connect).isInstanceOf(Outage.class);

    assertThat(file).hasBinaryContent(left);
    instance = new H2Instance(url);
    assertThat(instance.jdbc().sql("CREATE TABLE revoked (id INT)").update()).isZero();
  }

  @Test
  void theFileIsFreeForItsRecoveryEvenIfTheFailingThreadIsStillClosingIt() throws Exception {
    org.h2.engine.Database engine = engine();
    Thread failing = new Thread(engine::shutdownImmediately);
    // H2 closes its files under this monitor.
    synchronized (engine) {
      failing.start();
      await().until(() -> failing.getState() == Thread.State.BLOCKED && engine.isClosing());

      instance.abandon();

      assertTheFileIsFree();
    }
    failing.join();
  }

  @Test
  void closingFreesTheFileEvenIfAConnectionIsLeftOpen() throws Exception {
    try (Connection left = instance.connect()) {
      instance.close();

      assertTheFileIsFree();
      assertThat(left.isClosed()).isTrue();
    }
    try (MVStore store =
        new MVStore.Builder().fileName(folder.resolve("site.mv.db").toString()).readOnly().open()) {
      assertThat(store.getStoreHeader()).containsKey("clean");
    }
  }

  @Test
  void anInstanceThatTakesNoMoreConnectionsMakesWayForTheNext() throws Exception {
    org.h2.engine.Database earlier = engine();
    instance.abandon();
    instance = new H2Instance(url);

    // As a statement does that fails during a shutdown. H2 then forgets whatever has that name.
    earlier.setPowerOffCount(-1);
    assertThatThrownBy(earlier::checkPowerOff).isInstanceOf(DbException.class);

    assertThatThrownBy(instance::connect).isInstanceOf(Outage.class);
    assertThat(instance.isWorking()).isFalse();
    instance = new H2Instance(url);
    try (Connection connection = instance.connect()) {
      assertThat(instance.owns(connection)).isTrue();
    }
  }

  @Test
  void aConnectionFromBeforeAFailureIsNotTheNextInstances() throws Exception {
    try (Connection earlier = instance.connect()) {
      instance.abandon();
      instance = new H2Instance(url);

      assertThat(instance.owns(earlier)).isFalse();
    }
  }

  @Test
  void aConnectionThatH2HasClosedIsNobodys() throws Exception {
    try (Connection closed = instance.connect()) {
      instance.jdbc().sql("SHUTDOWN IMMEDIATELY").update();

      assertThat(instance.owns(closed)).isFalse();
    }
  }

  private void assertTheFileIsFree() throws Exception {
    try (FileChannel file = FileChannel.open(folder.resolve("site.mv.db"), WRITE)) {
      assertThat(file.tryLock()).isNotNull();
    }
  }

  private org.h2.engine.Database engine() throws Exception {
    try (Connection connection = instance.connect()) {
      return ((SessionLocal) connection.unwrap(JdbcConnection.class).getSession()).getDatabase();
    }
  }
}

package dev.propolis.engine.kept;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.engine.SnapshotException;
import dev.propolis.protocol.internal.wire.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchLogTest {
  private static final long ROOM = 16 << 20;

  @TempDir Path folder;

  @Test
  void entriesOutlastAKillInTheirOrderAndHalfAnEntryHidesNoLaterOne() throws Exception {
    try (BatchLog log = new BatchLog(folder, 0, ROOM)) {
      log.append("a", "t", new byte[10]);
      log.append("b", "t", new byte[10]);
    }
    Files.write(files().get(0), new byte[] {0, 0, 0, 99, 1, 2, 3, 4, 5}, StandardOpenOption.APPEND);

    try (BatchLog log = new BatchLog(folder, 0, ROOM)) {
      log.append("c", "t", new byte[10]);

      assertThat(originsFrom(log, 0)).containsExactly("a", "b", "c");
    }
  }

  @Test
  void fullLogRefusesUntilASnapshotCoversItsOldestFile() throws Exception {
    byte[] large = new byte[260_000];
    try (BatchLog log = new BatchLog(folder, 0, ROOM)) {
      long last = 0;
      while (log.end() + large.length + 100 < ROOM) {
        last = log.append("old", "t", large);
        log.flush();
      }
      assertThatThrownBy(() -> log.append("lost", "t", large))
          .hasMessage("the query has 16 MiB waiting");

      log.trim(last);
      log.append("new", "t", large);

      assertThat(files()).hasSizeLessThan(3);
      assertThat(originsFrom(log, last)).containsExactly("old", "new");
    }
  }

  @Test
  void failedWriteNamesEachOriginAndKeepsNoSenderWaiting() throws Exception {
    Path gone = Files.createDirectory(folder.resolve("gone"));
    try (BatchLog log = new BatchLog(gone, 0, ROOM)) {
      Intake intake = new Intake(0, 0);
      CompletableFuture<Void> early = intake.whenDone("a", log.append("a", "t", new byte[1]));
      long late = log.append("b", "t", new byte[1]);
      Files.delete(gone);

      LostEntriesException lost = assertThrows(LostEntriesException.class, log::flush);
      intake.onLost(lost.until);

      assertThat(lost.origins()).containsExactly("a", "b");
      assertThat(List.of(early, intake.whenDone("b", late))).allMatch(CompletableFuture::isDone);
      Files.createDirectory(gone);
      assertThat(intake.whenDone("c", log.append("c", "t", new byte[1]))).isNotDone();
      assertThat(originsFrom(log, 0)).containsExactly("c");
    }
  }

  @Test
  void positionsGoOnFromTheSnapshotThoughEveryFileIsGone() throws Exception {
    try (BatchLog log = new BatchLog(folder, 5000, ROOM)) {
      assertThat(log.append("a", "t", new byte[1])).isEqualTo(5000);
      assertThat(originsFrom(log, 5000)).containsExactly("a");
    }
  }

  @Test
  void damagedSnapshotIsNamedAndCostsNoMessage() throws Exception {
    try (QueryFolder kept = new QueryFolder(folder, ROOM)) {
      kept.save(new QueryFolder.Snapshot(0, Bytes.copyOf(new byte[9]), Bytes.copyOf(new byte[9])));
      kept.log().append("a", "t", new byte[1]);
    }
    byte[] saved = Files.readAllBytes(folder.resolve("snapshot"));
    saved[20] ^= 1;
    Files.write(folder.resolve("snapshot"), saved);

    try (QueryFolder kept = new QueryFolder(folder, ROOM)) {
      assertThatThrownBy(kept::snapshot)
          .isInstanceOf(SnapshotException.class)
          .hasMessageContaining("damaged");
      assertThat(originsFrom(kept.log(), 0)).containsExactly("a");
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.toList();
    }
  }

  private static List<String> originsFrom(BatchLog log, long position) throws IOException {
    log.flush();
    List<String> origins = new ArrayList<>();
    try (BatchLog.Cursor cursor = log.new Cursor(position)) {
      for (BatchLog.Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
        origins.add(entry.origin());
      }
    }
    return origins;
  }
}

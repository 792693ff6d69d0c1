package dev.propolis.it.ta;

import static dev.propolis.it.ta.Readings.END;
import static dev.propolis.it.ta.Readings.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.engine.internal.ta.Status;
import dev.propolis.storage.internal.SecretFile;
import dev.propolis.tee.TeeContext;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query goes on from a snapshot that an earlier stream TA has saved. */
class StoredSnapshotIT {
  private final Properties stored = new Properties();

  @Test
  void version1KeepsItsSourcesWindowsAndAverages(@TempDir Path folder) throws Exception {
    try (InputStream file = getClass().getResourceAsStream("/upgrade/snapshot-1.properties")) {
      stored.load(file);
    }
    Path state = Files.createDirectory(folder.resolve("state"));
    Files.setPosixFilePermissions(state, PosixFilePermissions.fromString("rwx------"));
    SecretFile.replace(state.resolve("hardware-key"), bytesOf("hardware-key"));
    SignedQuery query =
        new SignedQuery(
            StreamIdentity.parse(bytesOf("identity")), bytesOf("manifest"), bytesOf("membership"));

    try (TeeContext tee =
            TeeContext.simulator(BuildOutputs.installSimulator(folder, Backend.SIMULATOR), state);
        ManualWorker host = new ManualWorker(tee, query, 0, 1, new byte[Operation.RUN_ID_SIZE])) {
      host.load(List.of(bytesOf("snapshot")));
      host.refuses(Status.REPEATED, host.ingest(0, batch(3, 1000)));
      host.feed(0, batch(4, 3000, 1020, 10));
      host.release(END);
      host.release(END);

      assertThat(host.verified())
          .containsExactly(
              "1: COMPLETE [[1, 60.000000]], a: 1 message that cannot be read", "2: OVERFLOW");
    }
  }

  private byte[] bytesOf(String name) {
    return HexFormat.of().parseHex(stored.getProperty(name));
  }
}

package dev.propolis.as.internal.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/** H2's file while no database is open on it. Each write to it makes a new version. */
final class H2File {
  private static final int BLOCK_SIZE = 4096;

  /**
   * What one reading of the file has found.
   *
   * @param named the version in its header, which is never written before that version is
   */
  private record Versions(long found, long named, boolean wasClosed) {}

  private H2File() {}

  /** Misses a cut between two blocks that takes only what is newer than the file's header. */
  static boolean isCutShort(Path file) throws IOException {
    return Files.size(file) % BLOCK_SIZE != 0
        || read(builder(file).recoveryMode()).filter(all -> all.found() < all.named()).isPresent();
  }

  /**
   * Makes the header name the newest whole version. When H2 2.5 writes into freed space, it points
   * the header at the version before. After a kill it then misses commits that were on the disk,
   * unless it searches the whole file. That search hides damaged pages, so it cannot stay on.
   */
  static void recoverLastCommits(Path file) throws IOException {
    if (Files.size(file) == 0) {
      return;
    }
    Optional<Versions> usual = read(builder(file));
    if (usual.isEmpty() || usual.get().wasClosed()) {
      return;
    }
    long newest = read(builder(file).recoveryMode()).map(Versions::found).orElse(0L);
    if (newest > usual.get().found()) {
      try {
        builder(file).recoveryMode().open().close();
      } catch (MVStoreException e) {
        throw new IOException(e);
      }
    }
  }

  /** Returns nothing if the file does not open. Opening it as a database then names the cause. */
  private static Optional<Versions> read(MVStore.Builder builder) {
    try (MVStore store = builder.readOnly().open()) {
      return Optional.of(
          new Versions(
              store.getCurrentVersion(),
              DataUtils.readHexLong(store.getStoreHeader(), "version", 0),
              store.getStoreHeader().containsKey("clean")));
    } catch (MVStoreException e) {
      return Optional.empty();
    }
  }

  private static MVStore.Builder builder(Path file) {
    return new MVStore.Builder()
        .fileName(EscapedFilePath.nameOf(file.toString()))
        .autoCommitDisabled();
  }
}

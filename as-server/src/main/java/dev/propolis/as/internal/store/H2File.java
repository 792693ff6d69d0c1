package dev.propolis.as.internal.store;

import static org.springframework.core.NestedExceptionUtils.getMostSpecificCause;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.NonWritableChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.SingleFileStore;

/** H2's file while no database is open on it. Each write to it makes a new version. */
final class H2File {
  private static final int BLOCK_SIZE = 4096;

  /**
   * What one reading of the file has found.
   *
   * @param named the version in its header, which is never written before that version is
   */
  private record Versions(long found, long named, boolean wasClosed) {}

  /** Where H2 looks for the newest version. */
  private enum Search {
    FROM_HEADER,
    WHOLE_FILE
  }

  /** A database is open on the file. */
  static final class InUse extends FileSystemException {
    private static final long serialVersionUID = 1;

    InUse(Path file) {
      super(file.toString(), null, "the file is locked");
    }
  }

  private H2File() {}

  /** Misses a cut between two blocks that takes only what is newer than the file's header. */
  static boolean isCutShort(Path file) throws IOException {
    return Files.size(file) % BLOCK_SIZE != 0
        || read(file, Search.WHOLE_FILE).filter(all -> all.found() < all.named()).isPresent();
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
    Optional<Versions> usual = read(file, Search.FROM_HEADER);
    if (usual.isEmpty() || usual.get().wasClosed()) {
      return;
    }
    long newest = read(file, Search.WHOLE_FILE).map(Versions::found).orElse(0L);
    if (newest > usual.get().found()) {
      try {
        openAndClose(file, Search.WHOLE_FILE, /* readOnly= */ false);
      } catch (MVStoreException e) {
        throw new IOException(e);
      }
    }
  }

  /** A read past the file's end is damage, and no failure of the disk. */
  static boolean isDiskFailure(Exception failure) {
    Throwable cause = getMostSpecificCause(failure);
    return cause instanceof IOException && !(cause instanceof EOFException);
  }

  /**
   * Returns nothing if the file is damaged. Opening it as a database then names the cause. A
   * failure that can pass is thrown, or that opening could succeed on a file that is not recovered.
   */
  private static Optional<Versions> read(Path file, Search search) throws FileSystemException {
    try {
      return Optional.of(openAndClose(file, search, /* readOnly= */ true));
    } catch (MVStoreException e) {
      if (e.getErrorCode() == DataUtils.ERROR_FILE_LOCKED) {
        throw new InUse(file);
      }
      if (isDiskFailure(e)) {
        throw new FileSystemException(file.toString(), null, getMostSpecificCause(e).toString());
      }
      return Optional.empty();
    } catch (NonWritableChannelException e) {
      // H2 writes a header into an empty file even when it is only to read.
      return Optional.empty();
    }
  }

  /**
   * The file is opened and closed here, since H2 keeps its lock after some failures to open it, and
   * nothing in this process could then open it again.
   */
  private static Versions openAndClose(Path file, Search search, boolean readOnly) {
    SingleFileStore blocks =
        new SingleFileStore(search == Search.WHOLE_FILE ? Map.of("recoveryMode", true) : Map.of());
    blocks.open(EscapedFilePath.nameOf(file.toString()), readOnly, null);
    try (MVStore store = new MVStore.Builder().fileStore(blocks).autoCommitDisabled().open()) {
      return new Versions(
          store.getCurrentVersion(),
          DataUtils.readHexLong(store.getStoreHeader(), "version", 0),
          store.getStoreHeader().containsKey("clean"));
    } finally {
      blocks.close();
    }
  }
}

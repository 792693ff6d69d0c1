package dev.propolis.client.internal.bootstrap;

import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.storage.internal.OwnerOnly;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A properties file that no other client, in this process or another, changes meanwhile. */
final class LockedFile {
  // A JVM may hold only one lock on a file, and closing any channel to the file would release it.
  private static final Map<Path, Object> MONITORS = new ConcurrentHashMap<>();

  private final Path named;
  private final Path real;

  private LockedFile(Path named, Path real) {
    this.named = named;
    this.real = real;
  }

  /** Waits for the lock, and holds it while {@code work} runs. */
  static <T> T with(Path path, Function<LockedFile, T> work) {
    try {
      // The file itself is replaced on saving, so the lock is on one beside it, which stays.
      Path real = path.toRealPath();
      Path lock = real.resolveSibling(real.getFileName() + ".lock");
      synchronized (MONITORS.computeIfAbsent(real, first -> new Object())) {
        try (FileChannel channel =
            FileChannel.open(
                lock,
                Set.of(
                    StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS),
                OwnerOnly.attributes(real))) {
          giveToOwnerOf(real, lock);
          channel.lock();
          return work.apply(new LockedFile(path, real));
        }
      }
    } catch (IOException e) {
      throw cannotWrite(path, e);
    }
  }

  PropertiesFile read() {
    return PropertiesFile.read(named);
  }

  /**
   * Saves the file unchanged, which alone shows that it can be: a mount or a full disk may refuse.
   */
  void checkWritable() {
    save(Map.of());
  }

  /** Replaces the file, at once or not at all, by one that only its owner can read. */
  void save(Map<Setting, String> changes) {
    byte[] original = PropertiesFile.bytesOf(named);
    PropertiesFile.parse(named, original);
    byte[] changed = PropertiesText.with(original, changes);
    PropertiesFile.parse(named, changed);
    try {
      if (hasReadOnlyMode()) {
        throw new IOException("it is read-only");
      }
      SecretFile.replace(real, changed, written -> giveToOwnerOf(real, written));
    } catch (IOException e) {
      throw cannotWrite(named, e);
    }
  }

  /** Renaming would get round the file's mode, as root's rights would. */
  private boolean hasReadOnlyMode() throws IOException {
    return !Files.isWritable(real)
        || (OwnerOnly.isPosix(real)
            && !Files.getPosixFilePermissions(real).contains(PosixFilePermission.OWNER_WRITE));
  }

  /** A run as root must not lock the file's owner out. */
  private static void giveToOwnerOf(Path original, Path made) throws IOException {
    UserPrincipal owner = Files.getOwner(original);
    if (OwnerOnly.isPosix(original)
        && !Files.getOwner(made, LinkOption.NOFOLLOW_LINKS).equals(owner)) {
      Files.getFileAttributeView(made, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
          .setOwner(owner);
    }
  }

  private static PropolisException cannotWrite(Path path, IOException e) {
    String cause =
        e instanceof AccessDeniedException
            ? "permission denied for " + e.getMessage()
            : Causes.describe(e);
    return new PropolisException(
        PropolisException.Kind.INVALID, "cannot save to " + path + ": " + cause, e);
  }
}

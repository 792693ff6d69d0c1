package dev.propolis.proxy.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.OwnerOnly;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A folder for each lasting session, which is removed once that has ended.
 * docs/reference/formats.md describes the files.
 */
public final class SessionStore {

  public static final Duration SWEEP_INTERVAL = Duration.ofHours(1);

  // The broker counts from when it notices that a connection has ended, and not while it is down.
  private static final Duration MARGIN = Duration.ofDays(7);
  private static final String EXPIRY = "expiry";
  private static final Pattern FOLDER_NAME = Pattern.compile("[0-9a-f]{64}");

  /** The files of one connection's session, which has none unless it lasts or has lasted. */
  public final class Folder {
    private final @Nullable Path path;
    private final ReleasedIds releasedIds;
    private final SubscriptionIds subscriptionIds;

    private Folder(@Nullable Path path) throws IOException {
      this.path = path;
      releasedIds = new ReleasedIds(resolve("released"));
      subscriptionIds = new SubscriptionIds(resolve("subscriptions"));
    }

    public @Nullable Path keyFile() {
      return resolve("keys");
    }

    public @Nullable Path marksFile() {
      return resolve("marks");
    }

    public ReleasedIds releasedIds() {
      return releasedIds;
    }

    public SubscriptionIds subscriptionIds() {
      return subscriptionIds;
    }

    /** The broker has accepted the connection, and with it the session's expiry. */
    public void onConnected(Duration expiry, boolean sessionPresent) throws IOException {
      if (!sessionPresent) {
        releasedIds.clear();
        subscriptionIds.clear();
      }
      if (path != null) {
        keepFor(path, expiry);
      }
    }

    /** The broker has refused the connection, and keeps the session as it was. */
    public void abandon() {
      synchronized (SessionStore.this) {
        inUse.remove(path);
      }
    }

    /** The session now lasts for {@code expiry}. */
    public void close(Duration expiry) throws IOException {
      if (path == null) {
        return;
      }
      synchronized (SessionStore.this) {
        inUse.remove(path);
        if (expiry.isZero()) {
          delete(path);
        } else {
          keepFor(path, expiry);
        }
      }
    }

    private @Nullable Path resolve(String name) {
      return path == null ? null : path.resolve(name);
    }
  }

  private final Path root;
  private final Clock clock;
  private final Map<Path, Duration> inUse = new HashMap<>();

  public SessionStore(Path root, Clock clock) throws IOException {
    this.root = root.toAbsolutePath();
    this.clock = clock;
    createFolder(this.root);
    if (!Files.isWritable(root)) {
      throw new AccessDeniedException(root.toString());
    }
  }

  /**
   * Changes nothing that an earlier connection has left, since the broker may yet refuse this one.
   */
  public Folder open(String clientId, Duration expiry) throws IOException {
    // A hash, since a file system may ignore case, and limits a name's length.
    Path path = root.resolve(HexFormat.of().formatHex(Sha256.of(clientId.getBytes(UTF_8))));
    synchronized (this) {
      if (expiry.isZero() && Files.notExists(path)) {
        return new Folder(null);
      }
      inUse.put(path, expiry);
    }
    try {
      createFolder(path);
      return new Folder(path);
    } catch (IOException e) {
      synchronized (this) {
        inUse.remove(path);
      }
      throw e;
    }
  }

  /**
   * Removes the sessions that have expired, and keeps those in use from looking so after a crash.
   */
  public void sweep() throws IOException {
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(
            root, each -> FOLDER_NAME.matcher(each.getFileName().toString()).matches())) {
      for (Path folder : folders) {
        sweep(folder);
      }
    }
  }

  private synchronized void sweep(Path folder) throws IOException {
    Duration expiry = inUse.get(folder);
    if (expiry != null) {
      keepFor(folder, expiry);
    } else if (endOf(folder).plus(MARGIN).isBefore(clock.instant())) {
      delete(folder);
    }
  }

  private void keepFor(Path folder, Duration expiry) throws IOException {
    SecretFile.replace(
        folder.resolve(EXPIRY),
        WireWriter.object(ObjectType.SESSION_EXPIRY)
            .time(clock.instant().plus(expiry))
            .toByteArray());
  }

  private Instant endOf(Path folder) throws IOException {
    try {
      return WireReader.object(
              ObjectType.SESSION_EXPIRY, Files.readAllBytes(folder.resolve(EXPIRY)))
          .time();
    } catch (NoSuchFileException | FormatException e) {
      return Files.getLastModifiedTime(folder).toInstant();
    }
  }

  private static void createFolder(Path folder) throws IOException {
    if (OwnerOnly.isPosix(folder)) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
  }

  private static void delete(Path folder) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
    }
    Files.delete(folder);
  }
}

package dev.propolis.tools.internal.admin.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.Secret;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.admin.ClientFiles;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The properties files of imported clients. Each starts as an empty marker, before the server hears
 * of its client, and takes its name once it holds the secret. So a marker shows a client whose
 * secret nobody has, if the server says that the client has this import's {@link #id}. The marker
 * alone does not: somebody else can have taken the name first.
 */
final class ImportedFiles implements AutoCloseable {
  private static final String STAMP = "# Imported, version 1: ";
  private static final String MARKER = ".importing";

  /** A file system commits the syncs that wait at the same time together. */
  private static final int WRITERS = 16;

  private final Administrator administrator;
  private final ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
  private final Queue<Future<Path>> writes = new ArrayDeque<>();

  ImportedFiles(Administrator administrator) {
    this.administrator = administrator;
  }

  /** Refuses a client whose file could not be written, or is another's. */
  Path fileOf(ImportPlan.Client client) throws IOException, CommandException {
    return ClientFiles.of(administrator.folder(), client.name());
  }

  boolean isImported(ImportPlan.Client client) throws IOException, CommandException {
    Path file = fileOf(client);
    return Files.exists(file)
        && SmallFiles.read(file, SmallFiles.MAX_SIZE).startsWith(stamp(client));
  }

  /** Returns what this import calls itself. Runs share it for as long as one has left a marker. */
  String id() throws IOException, CommandException {
    if (!Files.exists(idFile())) {
      PrivateFiles.write(idFile(), HexFormat.of().formatHex(Entropy.bytes(16)) + "\n");
    }
    return SmallFiles.read(idFile(), SmallFiles.MAX_SIZE).strip();
  }

  /**
   * Ends the {@link #id} unless a client is half made, so that no later copy of the folder shares
   * it.
   */
  void forgetIdIfDone() throws IOException {
    try (DirectoryStream<Path> markers = Files.newDirectoryStream(folder(), "*" + MARKER)) {
      if (!markers.iterator().hasNext()) {
        Files.deleteIfExists(idFile());
      }
    }
  }

  boolean isHalfMade(ImportPlan.Client client) throws IOException, CommandException {
    return Files.exists(markerOf(client)) && !Files.exists(fileOf(client));
  }

  void mark(List<ImportPlan.Client> batch) throws IOException, CommandException {
    unmark(batch);
    for (ImportPlan.Client client : batch) {
      fileOf(client);
      // It fails where the file system takes two of the names for the same.
      PrivateFiles.createEmpty(markerOf(client));
    }
    PrivateFiles.syncFolder(folder());
  }

  void unmark(List<ImportPlan.Client> absent) throws IOException {
    for (ImportPlan.Client client : absent) {
      Files.deleteIfExists(markerOf(client));
    }
  }

  /**
   * Starts to turn the clients' markers into their files, while the caller goes on to the next
   * batch.
   */
  void finish(List<ImportPlan.Client> batch, Map<String, Secret> secrets)
      throws IOException, CommandException {
    int earlier = writes.size();
    String common = administrator.commonSettings();
    for (ImportPlan.Client client : batch) {
      String lines =
          Administrator.nameLine(client.name())
              + Administrator.secretLine(requireNonNull(secrets.get(client.name())));
      writes.add(writers.submit(() -> write(client, stamp(client) + common + lines)));
    }
    await(earlier);
  }

  /** Returns once every file is on the disk. */
  @Override
  public void close() throws IOException, CommandException {
    writers.shutdown();
    await(writes.size());
    PrivateFiles.syncFolder(folder());
  }

  private void await(int count) throws CommandException {
    try {
      for (int i = 0; i < count; i++) {
        writes.remove().get();
      }
    } catch (ExecutionException e) {
      throw new CommandException(CommandException.describe(requireNonNull(e.getCause())));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("interrupted");
    }
  }

  private Path write(ImportPlan.Client client, String text) throws IOException {
    Path marker = markerOf(client);
    Files.writeString(
        marker,
        text,
        StandardOpenOption.WRITE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.SYNC,
        LinkOption.NOFOLLOW_LINKS);
    return Files.move(
        marker, folder().resolve(client.name() + ".properties"), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path markerOf(ImportPlan.Client client) {
    return folder().resolve(client.name() + MARKER);
  }

  private Path idFile() {
    return folder().resolve(".import-id");
  }

  private Path folder() {
    return administrator.folder().clients();
  }

  private static String stamp(ImportPlan.Client client) {
    return STAMP + HexFormat.of().formatHex(Sha256.of(client.describe().getBytes(UTF_8))) + "\n";
  }
}

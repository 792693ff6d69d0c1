package dev.propolis.engine.kept;

import dev.propolis.engine.SnapshotException;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a host keeps of one deployed query: its last snapshot, and the messages since. All that is
 * secret in it is sealed, and nothing trusts it: to lose or change it can only cost results.
 */
public final class QueryFolder implements AutoCloseable {
  private static final String SNAPSHOT = "snapshot";

  /**
   * A run's state.
   *
   * @param position it has had every message of the log before this
   * @param membership the one that it had then
   */
  public record Snapshot(long position, Bytes membership, Bytes state) {}

  private final Path path;
  private final BatchLog log;

  /** The messages may take up {@code maxBytes}. */
  public QueryFolder(Path path, long maxBytes) throws IOException {
    this.path = Files.createDirectories(path);
    long from;
    try {
      from = snapshot().map(Snapshot::position).orElse(0L);
    } catch (SnapshotException damaged) {
      from = 0;
    }
    log = new BatchLog(path, from, maxBytes);
  }

  public BatchLog log() {
    return log;
  }

  public Optional<Snapshot> snapshot() throws IOException, SnapshotException {
    try {
      WireReader reader =
          WireReader.object(ObjectType.KEPT_QUERY, Files.readAllBytes(path.resolve(SNAPSHOT)));
      Snapshot snapshot =
          new Snapshot(
              reader.u64(), Bytes.copyOf(reader.bytes32()), Bytes.copyOf(reader.bytes32()));
      if (!Arrays.equals(Sha256.of(reader.consumed()), reader.rest())) {
        throw reader.malformed("it is damaged");
      }
      return Optional.of(snapshot);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (FormatException e) {
      throw new SnapshotException(String.valueOf(e.getMessage()));
    }
  }

  /** The next run then has only the messages, and reports what they lack as gaps. */
  public void discardSnapshot() throws IOException {
    Files.deleteIfExists(path.resolve(SNAPSHOT));
  }

  /** Closes it, and deletes all its files. */
  public void delete() throws IOException {
    close();
    try (Stream<Path> files = Files.list(path)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(path);
  }

  @Override
  public void close() throws IOException {
    log.close();
  }

  void save(Snapshot snapshot) throws IOException {
    WireWriter writer =
        WireWriter.object(ObjectType.KEPT_QUERY)
            .u64(snapshot.position())
            .bytes32(snapshot.membership().toByteArray())
            .bytes32(snapshot.state().toByteArray());
    SecretFile.replace(
        path.resolve(SNAPSHOT), writer.bytes(Sha256.of(writer.toByteArray())).toByteArray());
    log.trim(snapshot.position());
  }
}

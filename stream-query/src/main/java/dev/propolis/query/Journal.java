package dev.propolis.query;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Manifest;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The messages since the last checkpoints. They are a verifier's saved state: to resume, it
 * verifies them again, and so trusts no stored conclusion but where its results have come to.
 */
final class Journal {
  private static final int MAX_BYTES = 16 << 20;

  /** In place of a run: the last result was not complete, or there was none. */
  static final Bytes NO_RUN = Bytes.copyOf(new byte[16]);

  /**
   * A saved state.
   *
   * @param nextWindow negative if it has followed no run yet
   * @param completeIn stands for the history of the last result's moving averages
   */
  record Saved(long nextWindow, Bytes completeIn, List<byte[]> messages) {}

  private final NavigableMap<Long, byte[]> messages = new TreeMap<>();
  private long bytes;

  /** Adds a message, and forgets those before {@code keepFrom}. */
  void add(long index, byte[] message, long keepFrom) {
    messages.put(index, message);
    bytes += message.length;
    while (messages.size() > 1 && (messages.firstKey() < keepFrom || bytes > MAX_BYTES)) {
      bytes -= messages.pollFirstEntry().getValue().length;
    }
  }

  void clear() {
    messages.clear();
    bytes = 0;
  }

  byte[] save(Manifest manifest, long nextWindow, Bytes completeIn) {
    WireWriter writer =
        WireWriter.object(ObjectType.VERIFIER_STATE)
            .bytes(manifest.hash().toByteArray())
            .u64(nextWindow + 1)
            .bytes(completeIn.toByteArray())
            .u32(messages.size());
    messages.values().forEach(writer::bytes32);
    return writer.bytes(Sha256.of(writer.toByteArray())).toByteArray();
  }

  /** Returns nothing if the state is that of another manifest. */
  static Optional<Saved> load(byte[] state, Manifest manifest) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.VERIFIER_STATE, state);
    Bytes manifestHash = reader.id(32);
    Saved saved =
        new Saved(
            reader.u64() - 1,
            reader.id(NO_RUN.length()),
            reader.list(reader.u31(), reader::bytes32));
    if (!Arrays.equals(Sha256.of(reader.consumed()), reader.rest())) {
      throw reader.malformed("it is damaged");
    }
    return manifestHash.equals(manifest.hash()) ? Optional.of(saved) : Optional.empty();
  }
}

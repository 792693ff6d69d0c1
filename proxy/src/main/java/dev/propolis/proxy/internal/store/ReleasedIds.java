package dev.propolis.proxy.internal.store;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * The Packet Identifiers of a device's QoS 2 messages that the broker has forgotten, and that the
 * device has yet to release. Until it has, only this set tells a repeat from a new message.
 * Thread-safe.
 */
public final class ReleasedIds {

  private final @Nullable Path file;
  private final BitSet ids;

  /** Without a file, the set ends with the connection, as its session does. */
  ReleasedIds(@Nullable Path file) throws IOException {
    this.file = file;
    try {
      ids =
          file == null || Files.notExists(file)
              ? new BitSet()
              : BitSet.valueOf(
                  WireReader.object(ObjectType.RELEASED_IDS, Files.readAllBytes(file)).rest());
    } catch (FormatException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  public synchronized boolean contains(int id) {
    return ids.get(id);
  }

  public synchronized void addAll(Collection<Integer> released) throws IOException {
    released.forEach(ids::set);
    save();
  }

  public synchronized void remove(int id) throws IOException {
    if (ids.get(id)) {
      ids.clear(id);
      save();
    }
  }

  public synchronized void clear() throws IOException {
    if (!ids.isEmpty()) {
      ids.clear();
      save();
    }
  }

  private void save() throws IOException {
    if (file != null) {
      SecretFile.replace(
          file, WireWriter.object(ObjectType.RELEASED_IDS).bytes(ids.toByteArray()).toByteArray());
    }
  }
}

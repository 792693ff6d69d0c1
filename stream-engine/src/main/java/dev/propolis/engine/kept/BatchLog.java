package dev.propolis.engine.kept;

import dev.propolis.engine.internal.ta.LargeBodies;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A query's sealed messages in the order of their arrival, in files that are named by the position
 * of their first byte. An entry outlasts a killed process once it is appended. It outlasts a power
 * cut after the next {@link #sync}. Thread-safe.
 */
public final class BatchLog implements AutoCloseable {
  private static final String SUFFIX = ".batches";
  private static final long FILE_BYTES = 4 << 20;
  private static final int HEADER_SIZE = 2 * Integer.BYTES;
  private static final int MAX_ENTRY_SIZE = 1 << 20;

  /** {@code envelope} is in the relay's stored form. */
  record Entry(long position, String origin, String topic, Bytes envelope) {}

  private final Path folder;
  private final long maxBytes;

  /** By the start of each file, its end. */
  private final NavigableMap<Long, Long> files = new TreeMap<>();

  // A channel would close when a thread that uses it is interrupted.
  private @Nullable RandomAccessFile last;
  private long end;
  private long synced;
  private boolean closed;

  /** No position is below {@code from}, even if the files that had such positions are lost. */
  BatchLog(Path folder, long from, long maxBytes) throws IOException {
    this.folder = folder;
    this.maxBytes = maxBytes;
    end = from;
    try (DirectoryStream<Path> all =
        Files.newDirectoryStream(folder, "[0-9]".repeat(18) + SUFFIX)) {
      for (Path file : all) {
        long start = Long.parseLong(String.valueOf(file.getFileName()).replace(SUFFIX, ""));
        files.put(start, start + Files.size(file));
        end = Math.max(end, start + Files.size(file));
      }
    }
  }

  /** Returns the entry's position. A body that no query reads is not kept. */
  public synchronized long append(String origin, String topic, byte[] envelope) throws IOException {
    byte[] body;
    try {
      body =
          new WireWriter()
              .text8(origin)
              .text16(topic)
              .bytes(LargeBodies.leaveOut(envelope, Leg.STORED))
              .toByteArray();
    } catch (FormatException e) {
      throw new IOException(e.getMessage(), e);
    }
    int size = HEADER_SIZE + body.length;
    if (closed) {
      throw new IOException("the query is stopping");
    } else if (!files.isEmpty() && end + size - files.firstKey() > maxBytes) {
      throw new IOException("the query has " + (maxBytes >> 20) + " MiB waiting");
    }
    if (last == null || end - files.lastKey() >= FILE_BYTES) {
      closeFile();
      last = new RandomAccessFile(pathOf(end).toFile(), "rw");
      files.put(end, end);
    }
    try {
      last.write(
          ByteBuffer.allocate(size).putInt(body.length).putInt(checksum(body)).put(body).array());
    } catch (IOException e) {
      // Part of it may be there, and would hide whatever followed it in that file.
      end += size;
      closeFile();
      throw e;
    }
    end += size;
    files.put(files.lastKey(), end);
    notifyAll();
    return end - size;
  }

  /** Puts the entries so far on the disk. Appends go on meanwhile. */
  public void sync() throws IOException {
    long until;
    List<Path> unsynced = new ArrayList<>();
    synchronized (this) {
      until = end;
      files.forEach(
          (start, fileEnd) -> {
            if (fileEnd > synced) {
              unsynced.add(pathOf(start));
            }
          });
      if (files.ceilingKey(synced) != null) {
        unsynced.add(folder);
      }
    }
    for (Path path : unsynced) {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(/* metaData= */ false);
      } catch (NoSuchFileException trimmed) {
        // A snapshot covers it.
      }
    }
    synchronized (this) {
      synced = until;
    }
  }

  public synchronized long end() {
    return end;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    closeFile();
  }

  /** Deletes the files that have nothing from this position on. */
  synchronized void trim(long position) throws IOException {
    while (!files.isEmpty() && files.firstEntry().getValue() <= position) {
      if (files.size() == 1) {
        closeFile();
      }
      Files.deleteIfExists(pathOf(files.firstKey()));
      files.pollFirstEntry();
    }
  }

  synchronized void awaitBeyond(long position, Duration timeout) throws InterruptedException {
    if (end <= position) {
      TimeUnit.NANOSECONDS.timedWait(this, timeout.toNanos());
    }
  }

  /** Reads the entries from a position on, for one thread. */
  final class Cursor implements AutoCloseable {
    private @Nullable DataInputStream input;
    private long file = -1;
    private long position;

    Cursor(long from) {
      position = from;
    }

    /** Returns the position of what has yet to be read. */
    long position() {
      return position;
    }

    /** Returns null at the end. The rest of a damaged file is left out, and so shows as a gap. */
    @Nullable Entry next() throws IOException {
      for (Map.Entry<Long, Long> span = span(); span != null; span = span()) {
        if (input == null || file != span.getKey()) {
          close();
          file = span.getKey();
          position = Math.max(position, file);
          input =
              new DataInputStream(
                  new BufferedInputStream(new FileInputStream(pathOf(file).toFile()), 1 << 16));
          input.skipNBytes(position - file);
        }
        try {
          return read(input);
        } catch (EOFException | FormatException damaged) {
          position = span.getValue();
          close();
        }
      }
      return null;
    }

    @Override
    public void close() throws IOException {
      if (input != null) {
        input.close();
        input = null;
      }
    }

    private Map.@Nullable Entry<Long, Long> span() {
      synchronized (BatchLog.this) {
        Map.Entry<Long, Long> span = files.floorEntry(position);
        span = span != null && position < span.getValue() ? span : files.higherEntry(position);
        while (span != null && span.getKey().equals(span.getValue())) {
          span = files.higherEntry(span.getKey());
        }
        position = span == null ? Math.max(position, end) : position;
        return span;
      }
    }

    private Entry read(DataInputStream from) throws IOException, FormatException {
      int size = from.readInt();
      int checksum = from.readInt();
      byte[] body = from.readNBytes(Math.max(0, Math.min(size, MAX_ENTRY_SIZE)));
      if (body.length != size || checksum(body) != checksum) {
        throw new FormatException("an entry is damaged");
      }
      WireReader reader = new WireReader(body, "entry");
      Entry entry =
          new Entry(position, reader.text8(), reader.text16(), Bytes.copyOf(reader.rest()));
      position += HEADER_SIZE + size;
      return entry;
    }
  }

  private Path pathOf(long start) {
    return folder.resolve(String.format(Locale.ROOT, "%018d%s", start, SUFFIX));
  }

  private void closeFile() throws IOException {
    RandomAccessFile open = last;
    last = null;
    if (open != null) {
      open.close();
    }
  }

  private static int checksum(byte[] body) {
    CRC32C crc = new CRC32C();
    crc.update(body);
    return (int) crc.getValue();
  }
}

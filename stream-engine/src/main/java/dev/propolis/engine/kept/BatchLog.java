package dev.propolis.engine.kept;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.internal.ta.LargeBodies;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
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
 * of their first byte. An entry can be read, and outlasts a killed process, after the next {@link
 * #flush}. It outlasts a power cut after the next {@link #sync}. Thread-safe.
 */
public final class BatchLog implements AutoCloseable {
  private static final String SUFFIX = ".batches";
  private static final long FILE_BYTES = 4 << 20;
  private static final int HEADER_SIZE = 2 * Integer.BYTES;
  private static final int MAX_ENTRY_SIZE = 1 << 20;

  /** {@code envelope} is in the relay's stored form. */
  @SuppressWarnings("ArrayRecordComponent") // It only carries the array, and is never compared.
  record Entry(long position, String origin, String topic, byte[] envelope) {}

  private final Path folder;
  private final long maxBytes;

  /** By the start of each file, its end. */
  private final NavigableMap<Long, Long> files = new TreeMap<>();

  // A channel would close when a thread that uses it is interrupted.
  private @Nullable FileOutputStream last;
  private final ByteArrayOutputStream unwritten = new ByteArrayOutputStream();
  private final List<String> unwrittenOrigins = new ArrayList<>();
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
    byte[] names = new WireWriter().text8(origin).text16(topic).toByteArray();
    byte[] kept;
    try {
      kept = LargeBodies.leaveOut(envelope, Leg.STORED);
    } catch (FormatException e) {
      throw new IOException(e.getMessage(), e);
    }
    int size = names.length + kept.length;
    long position = end + unwritten.size();
    if (closed) {
      throw new IOException("the query is stopping");
    } else if (position + HEADER_SIZE + size - (files.isEmpty() ? end : files.firstKey())
        > maxBytes) {
      throw new IOException("the query has " + (maxBytes >> 20) + " MiB waiting");
    }
    unwritten.writeBytes(
        ByteBuffer.allocate(HEADER_SIZE).putInt(size).putInt(checksum(names, kept)).array());
    unwritten.writeBytes(names);
    unwritten.writeBytes(kept);
    unwrittenOrigins.add(origin);
    return position;
  }

  /** Writes the entries that have been appended. */
  public synchronized void flush() throws LostEntriesException {
    if (unwritten.size() == 0) {
      return;
    }
    long start = end;
    end += unwritten.size();
    try {
      if (last == null || start - files.lastKey() >= FILE_BYTES) {
        closeFile();
        last = new FileOutputStream(pathOf(start).toFile());
        files.put(start, start);
      }
      unwritten.writeTo(last);
    } catch (IOException e) {
      // Part of an entry may be there, and would hide whatever followed it in that file.
      try {
        closeFile();
      } catch (IOException also) {
        e.addSuppressed(also);
      }
      throw new LostEntriesException(unwrittenOrigins, end, e);
    } finally {
      unwritten.reset();
      unwrittenOrigins.clear();
    }
    files.put(files.lastKey(), end);
    notifyAll();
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
    flush();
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
    private long fileEnd;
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
      while (position < fileEnd || findMore()) {
        try {
          return read(requireNonNull(input));
        } catch (EOFException | FormatException damaged) {
          position = fileEnd;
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

    /** Sees how far this file has grown, or else opens the next. */
    private boolean findMore() throws IOException {
      Map.Entry<Long, Long> span = span();
      if (span == null) {
        return false;
      }
      if (input == null || file != span.getKey()) {
        close();
        file = span.getKey();
        position = Math.max(position, file);
        input =
            new DataInputStream(
                new BufferedInputStream(new FileInputStream(pathOf(file).toFile()), 1 << 16));
        input.skipNBytes(position - file);
      }
      fileEnd = span.getValue();
      return true;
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
      long header = from.readLong();
      int size = (int) (header >>> Integer.SIZE);
      int checksum = (int) header;
      byte[] body = from.readNBytes(Math.max(0, Math.min(size, MAX_ENTRY_SIZE)));
      if (body.length != size || checksum(body) != checksum) {
        throw new FormatException("an entry is damaged");
      }
      WireReader reader = new WireReader(body, "entry");
      Entry entry = new Entry(position, reader.text8(), reader.text16(), reader.rest());
      position += HEADER_SIZE + size;
      return entry;
    }
  }

  private Path pathOf(long start) {
    return folder.resolve(String.format(Locale.ROOT, "%018d%s", start, SUFFIX));
  }

  private void closeFile() throws IOException {
    FileOutputStream open = last;
    last = null;
    if (open != null) {
      open.close();
    }
  }

  private static int checksum(byte[]... parts) {
    CRC32C crc = new CRC32C();
    for (byte[] part : parts) {
      crc.update(part);
    }
    return (int) crc.getValue();
  }
}

package dev.propolis.client.internal.replay;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.ChecksummedEntries;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.storage.internal.SecretFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps a lasting session's marks across restarts: a snapshot, and then each message since.
 * docs/reference/formats.md has its format.
 */
public final class MarksFile {
  private static final long SMALLEST_JOURNAL = 1 << 20;
  private static final Duration RETRY_DELAY = Duration.ofSeconds(10);

  private final Path path;
  private final Consumer<ClientEvent> events;

  /** Only of messages that have been handled. Any other must be taken when it comes again. */
  private final Marks saved = new Marks();

  /** What may be appended before the next snapshot. An earlier run may have left half an entry. */
  private long room;

  private boolean failing;
  private long failedAtNanos;

  /** Reads the file, if there is one, into {@code marks}. */
  public MarksFile(Path path, Marks marks, Consumer<ClientEvent> events) {
    this.path = path.toAbsolutePath();
    this.events = events;
    try {
      byte[] content = Files.readAllBytes(path);
      read(content, marks);
      read(content, saved);
    } catch (NoSuchFileException e) {
      // The first protected message makes it.
    } catch (IOException | FormatException e) {
      throw new PropolisException(
          PropolisException.Kind.INVALID,
          "cannot read the marks in "
              + this.path
              + ": "
              + Causes.describe(e)
              + "; without that file the client starts, but cannot tell what it has had",
          e);
    }
  }

  /** Notes a message that is about to be acknowledged. A failure is reported, and stops nothing. */
  public synchronized void add(Arrival handled) {
    saved.record(handled);
    if (failing && System.nanoTime() - failedAtNanos < RETRY_DELAY.toNanos()) {
      return;
    }
    WireWriter entry = new WireWriter();
    try {
      if (room > 0) {
        handled.write(entry);
        byte[] framed = ChecksummedEntries.frame(entry);
        Files.write(path, framed, StandardOpenOption.APPEND);
        room -= framed.length;
      } else {
        saved.write(entry);
        byte[] snapshot = ChecksummedEntries.frame(entry);
        SecretFile.replace(
            path, WireWriter.object(ObjectType.MARKS_FILE).bytes(snapshot).toByteArray());
        room = Math.max(SMALLEST_JOURNAL, snapshot.length);
      }
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        events.accept(
            new ClientEvent(
                ClientEvent.Kind.MARKS_NOT_SAVED,
                null,
                "cannot write " + path + ": " + Causes.describe(e)));
      }
      room = 0;
      failing = true;
      failedAtNanos = System.nanoTime();
    }
  }

  private static void read(byte[] content, Marks marks) throws FormatException {
    WireReader file = WireReader.object(ObjectType.MARKS_FILE, content);
    byte[] snapshot =
        ChecksummedEntries.next(file).orElseThrow(() -> file.malformed("it is cut short"));
    marks.read(new WireReader(snapshot, "marks file"));
    try {
      for (Optional<byte[]> next = ChecksummedEntries.next(file);
          next.isPresent();
          next = ChecksummedEntries.next(file)) {
        marks.record(Arrival.read(new WireReader(next.get(), "marks file")));
      }
    } catch (FormatException e) {
      // The journal is not synced, so a power cut can leave anything at its end.
    }
  }
}

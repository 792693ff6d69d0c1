package dev.propolis.tools.internal.stream;

import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.ViolationException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** A file of the signed objects that a consumer has received, to be verified again. */
final class SavedLog implements Closeable {
  private static final int MAX_ENTRY_BYTES = 1 << 20;
  private static final byte[] HEADER = WireWriter.object(ObjectType.SAVED_LOG).toByteArray();

  /** A manifest marks each start of the consumer, before which it may have missed messages. */
  static final int MANIFEST = 1;

  static final int MEMBERSHIP = 2;
  static final int MESSAGE = 3;

  /** The consumer had been cut off, and may have missed messages. */
  static final int GAP = 4;

  interface Visitor {
    void visit(int type, byte[] object) throws IOException, CommandException, ViolationException;
  }

  private final OutputStream output;

  private SavedLog(OutputStream output) {
    this.output = output;
  }

  /** Opens a log that only its owner can read. With no file, it keeps nothing. */
  static SavedLog open(@Nullable Path file, boolean append) throws IOException, CommandException {
    if (file == null) {
      return new SavedLog(OutputStream.nullOutputStream());
    }
    boolean exists = Files.exists(file);
    if (exists && (!Files.isRegularFile(file) || Files.size(file) > 0)) {
      try (InputStream input = Files.newInputStream(file)) {
        checkHeader(input, file);
      }
    }
    if (!exists || !append || Files.size(file) == 0) {
      PrivateFiles.write(file.toAbsolutePath(), HEADER);
    }
    return new SavedLog(new FileOutputStream(file.toFile(), true));
  }

  /** Writes the entry in one call, so that a consumer that is killed leaves no half of one. */
  void add(int type, byte[] object) throws IOException {
    output.write(new WireWriter().u8(type).bytes32(object).toByteArray());
  }

  /** Returns them, for the verifier that has asked. */
  List<byte[]> addMemberships(List<byte[]> memberships) {
    memberships.forEach(signed -> Uncheck.run(() -> add(MEMBERSHIP, signed)));
    return memberships;
  }

  static void read(Path file, Visitor visitor)
      throws IOException, CommandException, ViolationException {
    try (DataInputStream input =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      checkHeader(input, file);
      for (int type = input.read(); type >= 0; type = input.read()) {
        int size = input.readInt();
        if (type < MANIFEST || type > GAP || size < 0 || size > MAX_ENTRY_BYTES) {
          throw new ViolationException(ViolationException.Kind.BROKEN_LOG, "the file is damaged");
        }
        byte[] object = new byte[size];
        input.readFully(object);
        visitor.visit(type, object);
      }
    } catch (EOFException e) {
      throw new ViolationException(
          ViolationException.Kind.BROKEN_LOG, "the file ends inside an entry");
    }
  }

  private static void checkHeader(InputStream input, Path file)
      throws IOException, CommandException {
    if (!Arrays.equals(input.readNBytes(HEADER.length), HEADER)) {
      throw new CommandException(
          Printable.of(file.toString()) + " is not a log that this version of --save writes");
    }
  }

  @Override
  public void close() throws IOException {
    output.close();
  }
}

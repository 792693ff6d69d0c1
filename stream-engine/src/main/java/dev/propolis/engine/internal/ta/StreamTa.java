package dev.propolis.engine.internal.ta;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A session with one instance of the stream TA. One thread at a time may use it. */
public final class StreamTa implements AutoCloseable {
  public static final UUID TA_UUID = UUID.fromString("70726f70-6f6c-4973-8001-73747265616d");
  public static final int COMMAND = 1;
  public static final int MAX_OPERATIONS = 256;
  public static final int MAX_OPEN_WINDOWS = 1024;
  public static final int DEFAULT_ARENA_BYTES = 6 << 20;

  /** Holds the largest operation and the largest answer. OP-TEE has little shared memory. */
  public static final int BUFFER_BYTES = 512 << 10;

  /** PROCEED lets a call go on while at most one part in this many of the arena is used. */
  public static final int PROCEED_SHARE = 16;

  private static final int VERSION = 1;
  private static final int REQUEST_HEADER_SIZE = 3;

  private final TeeSession session;

  private int freeBytes;

  private StreamTa(TeeSession session) {
    this.session = session;
  }

  public static StreamTa open(TeeContext tee, VerifyingKey root) throws TeeException {
    return new StreamTa(tee.openSession(TA_UUID, root.toByteArray(), BUFFER_BYTES));
  }

  public Answer call(Operation operation) throws TeeException, FormatException {
    return call(List.of(operation)).get(0);
  }

  /** Runs the operations in order. It throws only if the call fails as a whole. */
  public List<Answer> call(List<Operation> operations) throws TeeException, FormatException {
    return parse(session.invoke(COMMAND, partsOf(operations)), operations.size());
  }

  /** Returns the request in pieces, none of which is a copy of a batch. */
  public static List<byte[]> partsOf(List<Operation> operations) {
    List<byte[]> parts = new ArrayList<>();
    parts.add(new WireWriter().u8(VERSION).u16(operations.size()).toByteArray());
    operations.forEach(operation -> operation.addTo(parts));
    return parts;
  }

  /** Returns the most bytes that one call's operations can have. */
  public int callCapacity() {
    return BUFFER_BYTES - REQUEST_HEADER_SIZE;
  }

  /** Returns the arena's free bytes as of the last call, with a bound for what the TA veils. */
  public int freeBytes() {
    return freeBytes;
  }

  @Override
  public void close() {
    session.close();
  }

  private List<Answer> parse(byte[] response, int count) throws FormatException {
    WireReader reader = new WireReader(response, "response");
    if (reader.u16() != count) {
      throw reader.malformed("it answers another number of operations");
    }
    List<Answer> answers = new ArrayList<>(count);
    while (answers.size() < count) {
      Status status =
          Status.ofCode(reader.u8()).orElseThrow(() -> reader.malformed("unknown status"));
      answers.add(new Answer(status, reader.bytes32()));
    }
    freeBytes = ByteBuffer.wrap(reader.bytes(Integer.BYTES)).getInt();
    reader.end();
    return answers;
  }
}

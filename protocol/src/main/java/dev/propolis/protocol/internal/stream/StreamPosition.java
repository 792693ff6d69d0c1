package dev.propolis.protocol.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The place of an ordinary message among all that its client has sent on one stream's filter.
 *
 * @param sequence counts from 1 in each run, over all topics of the filter, heartbeats included
 * @param horizon above the {@code madeAt} of all that the client may have sent before, or 0
 * @param madeAt the send time in milliseconds, never less than that of the message before
 * @param stops whether the run ends with this message
 * @param heartbeat whether the message is no event, and for no subscriber
 * @param follows the last message of the run before, in the first of a run that knows it
 */
public record StreamPosition(
    String filter,
    Bytes run,
    long sequence,
    long horizon,
    long madeAt,
    boolean stops,
    boolean heartbeat,
    Optional<Previous> follows) {
  private static final int STOPS = 1;
  private static final int FOLLOWS = 2;
  private static final int HEARTBEAT = 4;

  /** A message of an earlier run. */
  public record Previous(Bytes run, long sequence) {}

  /** Returns the most bytes that a position on this filter takes. */
  public static int greatestSize(String filter) {
    return Short.BYTES
        + filter.getBytes(UTF_8).length
        + 2 * SourcePosition.RUN_SIZE
        + 4 * Long.BYTES
        + 1;
  }

  /** Returns what {@link Content#withPositions} takes. */
  public static byte[] encode(List<StreamPosition> positions) {
    WireWriter writer = new WireWriter();
    positions.forEach(position -> position.write(writer));
    return writer.toByteArray();
  }

  public static List<StreamPosition> parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "stream position");
    List<StreamPosition> positions = new ArrayList<>();
    while (reader.remaining() > 0) {
      positions.add(read(reader));
    }
    return positions;
  }

  private void write(WireWriter writer) {
    writer
        .text16(filter)
        .bytes(run.toByteArray())
        .u64(sequence)
        .u64(horizon)
        .u64(madeAt)
        .u8(
            (stops ? STOPS : 0)
                | (follows.isPresent() ? FOLLOWS : 0)
                | (heartbeat ? HEARTBEAT : 0));
    follows.ifPresent(previous -> writer.bytes(previous.run.toByteArray()).u64(previous.sequence));
  }

  private static StreamPosition read(WireReader reader) throws FormatException {
    String filter = reader.text16();
    Bytes run = readRun(reader);
    long sequence = reader.u64();
    long horizon = reader.u64();
    long madeAt = reader.u64();
    int flags = reader.u8();
    if ((flags & ~(STOPS | FOLLOWS | HEARTBEAT)) != 0) {
      throw reader.malformed("unknown flag");
    }
    return new StreamPosition(
        filter,
        run,
        sequence,
        horizon,
        madeAt,
        (flags & STOPS) != 0,
        (flags & HEARTBEAT) != 0,
        (flags & FOLLOWS) == 0
            ? Optional.empty()
            : Optional.of(new Previous(readRun(reader), reader.u64())));
  }

  private static Bytes readRun(WireReader reader) throws FormatException {
    return reader.id(SourcePosition.RUN_SIZE);
  }
}

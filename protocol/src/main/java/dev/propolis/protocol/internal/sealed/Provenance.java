package dev.propolis.protocol.internal.sealed;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a publisher says about a message. It is authenticated and visible on every leg.
 *
 * @param empty whether it is retained and has no payload, so that the broker must clear the topic
 * @param run tells one start of the publisher from another
 * @param sequence counts from 1 for each origin, run and topic. Wills are counted apart, for each
 *     run
 */
public record Provenance(
    boolean retain,
    boolean will,
    boolean empty,
    String origin,
    Bytes run,
    long sequence,
    Instant sentAt,
    @Nullable Instant expiresAt) {
  public static final int RUN_SIZE = 16;

  private static final int RETAIN = 1;
  private static final int WILL = 2;
  private static final int EMPTY = 4;

  /** Returns the same message's, as it is sealed again later. */
  public Provenance at(Instant time) {
    return new Provenance(retain, will, empty, origin, run, sequence, time, expiresAt);
  }

  public void write(WireWriter writer) {
    write(writer, 0);
  }

  public static Provenance read(WireReader reader) throws FormatException {
    return read(reader, reader.u8());
  }

  /** {@code otherFlags} are the envelope's, which share a byte with ours. */
  void write(WireWriter writer, int otherFlags) {
    writer
        .u8((retain ? RETAIN : 0) | (will ? WILL : 0) | (empty ? EMPTY : 0) | otherFlags)
        .text8(origin)
        .bytes(run.toByteArray())
        .u64(sequence)
        .time(sentAt)
        .time(requireNonNullElse(expiresAt, Instant.EPOCH));
  }

  static Provenance read(WireReader reader, int flags) throws FormatException {
    if ((flags & ~(RETAIN | WILL | EMPTY)) != 0) {
      throw reader.malformed("unknown flag");
    }
    String origin = Names.checkReceived(reader.text8());
    Bytes run = reader.id(RUN_SIZE);
    long sequence = reader.u64();
    Instant sentAt = reader.time();
    Instant expiresAt = reader.time();
    return new Provenance(
        (flags & RETAIN) != 0,
        (flags & WILL) != 0,
        (flags & EMPTY) != 0,
        origin,
        run,
        sequence,
        sentAt,
        expiresAt.equals(Instant.EPOCH) ? null : expiresAt);
  }
}

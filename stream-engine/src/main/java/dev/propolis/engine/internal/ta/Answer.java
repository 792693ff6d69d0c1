package dev.propolis.engine.internal.ta;

import dev.propolis.protocol.internal.sealed.Hello;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The TA's answer to one operation. Each reader suits one operation whose status is OK. */
public final class Answer {
  private final Status status;
  private final byte[] body;

  /** What INGEST says. Without segments, the reference is 0. */
  public record Ingested(
      long reference,
      int segments,
      long firstWindow,
      long watermark,
      long lateness,
      boolean gap,
      boolean unusable,
      boolean ended,
      boolean stopped,
      boolean hadFuture,
      boolean hadOutOfRange,
      boolean rejected) {}

  /** What SEGMENT says. The reference is 0 if it is {@code folded}, or its window has failed. */
  public record Segment(long reference, long window, long nextWindow, boolean folded) {}

  /** What CLOSE says. It has a reference for each fold, or none if the result is ready as it is. */
  public record Closed(long firstWindow, long lastWindow, int status, List<Long> folds) {}

  /** What USAGE says. */
  public record Usage(
      int arenaBytes,
      int bytesHeld,
      int mostBytesHeld,
      int groups,
      int mostGroups,
      int compactions) {}

  Answer(Status status, byte[] body) {
    this.status = status;
    this.body = body;
  }

  public Status status() {
    return status;
  }

  public boolean isOk() {
    return status == Status.OK;
  }

  /** Returns the answer itself, not a copy. */
  public byte[] body() {
    return body;
  }

  /** Reads INGEST, SEGMENT or RUN. */
  public long reference() {
    return ByteBuffer.wrap(body).getLong();
  }

  /** Reads HELLO. */
  public byte[] hello() {
    return Arrays.copyOfRange(body, Hello.KEY_ID_SIZE, body.length);
  }

  public Ingested ingested() {
    ByteBuffer in = ByteBuffer.wrap(body);
    int flags = body[body.length - 1];
    return new Ingested(
        in.getLong(),
        in.getInt(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        (flags & 1) != 0,
        (flags & 2) != 0,
        (flags & 4) != 0,
        (flags & 8) != 0,
        (flags & 16) != 0,
        (flags & 32) != 0,
        (flags & 64) != 0);
  }

  public Segment segment() {
    ByteBuffer in = ByteBuffer.wrap(body);
    return new Segment(in.getLong(), in.getLong(), in.getLong(), in.get() != 0);
  }

  public Closed closed() {
    ByteBuffer in = ByteBuffer.wrap(body);
    return new Closed(
        in.getLong(),
        in.getLong(),
        in.get(),
        LongStream.range(0, in.get()).mapToObj(fold -> in.getLong()).toList());
  }

  /** Reads OUTPUT or SAVE: whether another must follow. */
  public boolean hasMore() {
    return body[0] != 0;
  }

  /** Reads OUTPUT: an up envelope from worker 0, and a partial from any other. Or SAVE: a chunk. */
  public byte[] message() {
    return Arrays.copyOfRange(body, 1, body.length);
  }

  public Usage usage() {
    ByteBuffer in = ByteBuffer.wrap(body);
    return new Usage(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt());
  }
}

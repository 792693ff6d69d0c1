package dev.propolis.protocol.internal.stream;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;

/**
 * Where a source's run has stopped, so that its next one can follow on without a gap.
 *
 * @param horizon above every event time and watermark that the source has sent
 * @param ended whether its last batch ended the source
 */
public record SourcePosition(
    Bytes run, long sequence, long watermark, long horizon, boolean ended) {
  /** That of a source that has sent nothing. */
  public static final SourcePosition BEFORE_ALL =
      new SourcePosition(Bytes.copyOf(new byte[16]), 0, 0, 0, false);

  static final int RUN_SIZE = 16;

  public static SourcePosition parse(byte[] encoded) throws FormatException {
    WireReader reader = new WireReader(encoded, "position");
    SourcePosition position =
        new SourcePosition(
            reader.id(RUN_SIZE), reader.u64(), reader.u64(), reader.u64(), reader.u8() != 0);
    reader.end();
    return position;
  }

  public byte[] toByteArray() {
    return new WireWriter()
        .bytes(run.toByteArray())
        .u64(sequence)
        .u64(watermark)
        .u64(horizon)
        .u8(ended ? 1 : 0)
        .toByteArray();
  }
}

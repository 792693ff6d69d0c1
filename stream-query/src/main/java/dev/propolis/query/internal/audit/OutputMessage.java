package dev.propolis.query.internal.audit;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message that the TA has signed.
 *
 * @param hash what the next message must name as its previous
 * @param clock the time of the records at the moment {@code sentAt}
 * @param segments the log segments, still compressed
 */
public record OutputMessage(
    Bytes hash,
    Bytes manifestHash,
    Bytes run,
    long index,
    Bytes previous,
    Instant sentAt,
    long clock,
    List<byte[]> segments,
    @Nullable Part part) {
  /** What each part of a result says of its windows. */
  public record Heading(
      long first, long last, int status, int membershipVersion, long late, List<Integer> leftOut) {}

  /** Some of a result's rows, each of {@code width} words. */
  public record Part(boolean last, Heading heading, int firstRow, int width, ByteBuffer rows) {}

  /** Checks the signature before it reads anything else. */
  public static OutputMessage verify(byte[] encoded, VerifyingKey taKey)
      throws FormatException, NotAuthenticException {
    WireReader whole = WireReader.object(ObjectType.OUTPUT_MESSAGE, encoded);
    whole.skip(whole.remaining() - VerifyingKey.SIGNATURE_SIZE);
    byte[] signed = whole.consumed();
    return read(
        signed,
        TrailingSignature.verifyAndHash(
            taKey, signed, whole.rest(), "a message is not signed by the query's TA"));
  }

  /** Reads a message that ends before its signature. */
  static OutputMessage read(byte[] signed, Bytes hash) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.OUTPUT_MESSAGE, signed);
    OutputMessage message =
        new OutputMessage(
            hash,
            reader.id(32),
            reader.id(16),
            reader.u64(),
            reader.id(32),
            reader.time(),
            reader.u64(),
            segments(new WireReader(reader.bytes32(), "output message")),
            part(reader));
    reader.end();
    return message;
  }

  private static List<byte[]> segments(WireReader reader) throws FormatException {
    List<byte[]> segments = new ArrayList<>();
    while (reader.remaining() > 0) {
      segments.add(reader.bytes32());
    }
    return segments;
  }

  private static @Nullable Part part(WireReader reader) throws FormatException {
    int part = reader.u8();
    if (part == 0) {
      return null;
    } else if (part > 2) {
      throw reader.malformed("its part is unknown");
    }
    Heading heading =
        new Heading(
            reader.u64(), reader.u64(), reader.u8(), reader.u31(), reader.u64(), ids(reader));
    return new Part(part == 2, heading, reader.u31(), reader.u8(), reader.view32());
  }

  private static List<Integer> ids(WireReader reader) throws FormatException {
    return reader.list(reader.u16(), reader::u31).stream().sorted().toList();
  }
}

package dev.propolis.protocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A cursor over untrusted bytes that checks every length before it uses it. */
public final class WireReader {
  private final ByteBuffer input;
  private final String subject;
  private int version;

  /** Starts at the first byte. {@code subject} says in errors what was being read. */
  public WireReader(byte[] input, String subject) {
    this.input = ByteBuffer.wrap(input);
    this.subject = subject;
  }

  /** Checks the object's header and returns a reader that stands behind it. */
  public static WireReader object(ObjectType type, byte[] input) throws FormatException {
    WireReader reader = new WireReader(input, type.description());
    if (reader.u8() != 'P' || reader.u8() != 'R' || reader.u8() != type.letter) {
      throw reader.malformed("its header is missing");
    }
    reader.version = reader.u8();
    if (reader.version < 1 || reader.version > type.version) {
      throw reader.malformed("its version is unknown");
    }
    return reader;
  }

  /** Returns the version in the header of an {@link #object}. */
  public int version() {
    return version;
  }

  public int u8() throws FormatException {
    require(1);
    return Byte.toUnsignedInt(input.get());
  }

  public int u16() throws FormatException {
    require(2);
    return Short.toUnsignedInt(input.getShort());
  }

  /** Reads a 32-bit integer that must be below 2^31. */
  public int u31() throws FormatException {
    require(4);
    int value = input.getInt();
    if (value < 0) {
      throw malformed("a number is out of range");
    }
    return value;
  }

  /** Reads a 64-bit integer, which every format keeps below 2^63. */
  public long u64() throws FormatException {
    require(8);
    long value = input.getLong();
    if (value < 0) {
      throw malformed("a number is out of range");
    }
    return value;
  }

  public Instant time() throws FormatException {
    return Instant.ofEpochMilli(u64());
  }

  public byte[] bytes(int length) throws FormatException {
    require(length);
    byte[] value = new byte[length];
    input.get(value);
    return value;
  }

  public Bytes id(int length) throws FormatException {
    return Bytes.owning(bytes(length));
  }

  public byte[] bytes16() throws FormatException {
    return bytes(u16());
  }

  public byte[] bytes32() throws FormatException {
    require(4);
    return bytes(input.getInt());
  }

  public String text8() throws FormatException {
    return text(bytes(u8()));
  }

  public String text16() throws FormatException {
    return text(bytes16());
  }

  public byte[] rest() throws FormatException {
    return bytes(remaining());
  }

  public int remaining() {
    return input.remaining();
  }

  /** Moves over bytes without copying them. */
  public void skip(int length) throws FormatException {
    require(length);
    input.position(input.position() + length);
  }

  /** Returns a read-only view of the next bytes32, for one that is too large to copy lightly. */
  public ByteBuffer view32() throws FormatException {
    int length = u31();
    skip(length);
    return input.slice(input.position() - length, length).asReadOnlyBuffer();
  }

  /** Returns a copy of all that has been read, which is what a signature or tag covers. */
  public byte[] consumed() {
    return Arrays.copyOf(input.array(), input.position());
  }

  public void end() throws FormatException {
    if (input.hasRemaining()) {
      throw malformed("bytes are left over");
    }
  }

  public FormatException malformed(String cause) {
    return new FormatException("malformed " + subject + ": " + cause);
  }

  private String text(byte[] utf8) throws FormatException {
    String lenient = new String(utf8, UTF_8);
    // A decoder is slow to make, and only a replacement character can stand for a fault.
    if (lenient.indexOf('\uFFFD') < 0) {
      return lenient;
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(utf8)).toString();
    } catch (CharacterCodingException e) {
      throw malformed("text is not UTF-8");
    }
  }

  private void require(int length) throws FormatException {
    if (length < 0 || length > input.remaining()) {
      throw malformed("it is cut short");
    }
  }

  /**
   * Reads {@code count} items. A count that the input cannot fill fails at its first missing item.
   */
  public <T> List<T> list(int count, Item<T> item) throws FormatException {
    List<T> items = new ArrayList<>();
    while (items.size() < count) {
      items.add(item.read());
    }
    return List.copyOf(items);
  }

  /** Reads the next item of a list. */
  public interface Item<T> {
    T read() throws FormatException;
  }
}

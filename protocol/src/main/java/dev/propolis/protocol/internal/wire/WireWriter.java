package dev.propolis.protocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Arrays;

/** Writes what {@link WireReader} reads. A value that does not fit its field is an error. */
public final class WireWriter {
  private byte[] output = new byte[128];
  private int length;

  /** Returns a writer that has written the object's header. */
  public static WireWriter object(ObjectType type) {
    return new WireWriter().u8('P').u8('R').u8(type.letter).u8(type.version);
  }

  public WireWriter u8(int value) {
    return integer(value, 1);
  }

  public WireWriter u16(int value) {
    return integer(value, 2);
  }

  public WireWriter u32(long value) {
    return integer(value, 4);
  }

  public WireWriter u64(long value) {
    return integer(value, 8);
  }

  public WireWriter i64(long value) {
    return u32(value >>> 32).u32(value & 0xFFFF_FFFFL);
  }

  public WireWriter time(Instant time) {
    return u64(time.toEpochMilli());
  }

  public WireWriter bytes(byte[] value) {
    makeRoom(value.length);
    System.arraycopy(value, 0, output, length, value.length);
    length += value.length;
    return this;
  }

  public WireWriter bytes16(byte[] value) {
    return u16(value.length).bytes(value);
  }

  public WireWriter bytes32(byte[] value) {
    return integer(value.length, 4).bytes(value);
  }

  public WireWriter text8(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return u8(utf8.length).bytes(utf8);
  }

  public WireWriter text16(String text) {
    return bytes16(text.getBytes(UTF_8));
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(output, length);
  }

  private void makeRoom(int size) {
    if (size > output.length - length) {
      output = Arrays.copyOf(output, Math.max(Math.addExact(length, size), 2 * output.length));
    }
  }

  private WireWriter integer(long value, int size) {
    if (value < 0 || (size < Long.BYTES && value >>> (8 * size) != 0)) {
      throw new IllegalArgumentException("a value does not fit its " + size + "-byte field");
    }
    makeRoom(size);
    for (int shift = 8 * (size - 1); shift >= 0; shift -= 8) {
      output[length++] = (byte) (value >>> shift);
    }
    return this;
  }
}

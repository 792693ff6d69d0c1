package dev.propolis.protocol.internal.wire;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An immutable byte string that is no secret: an id, a salt or a public key. */
public final class Bytes {
  private final byte[] value;

  private Bytes(byte[] value) {
    this.value = value;
  }

  public static Bytes copyOf(byte[] value) {
    return new Bytes(value.clone());
  }

  /** Takes over an array that nothing else refers to. */
  static Bytes owning(byte[] value) {
    return new Bytes(value);
  }

  /** Copies what is left to read in {@code buffer}, without moving it. */
  public static byte[] remainingIn(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  public byte[] toByteArray() {
    return value.clone();
  }

  public int length() {
    return value.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes bytes && Arrays.equals(value, bytes.value);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(value);
  }

  /** Returns the bytes in base64url. */
  @Override
  public String toString() {
    return Base64Url.encode(value);
  }
}

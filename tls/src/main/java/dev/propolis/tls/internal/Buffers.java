package dev.propolis.tls.internal;

import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The array of buffers that one wrap gathers from, or one unwrap scatters to. */
final class Buffers {
  private static final ThreadLocal<byte[]> GATHERED =
      ThreadLocal.withInitial(() -> new byte[Transport.MAX_DATA_BYTES]);

  private final List<ByteBuffer> buffers;

  /** Checks the arguments as {@link SSLEngine} specifies. */
  Buffers(ByteBuffer @Nullable [] array, int offset, int length) {
    if (array == null) {
      throw new IllegalArgumentException("The array of buffers is null");
    }
    Objects.checkFromIndexSize(offset, length, array.length);
    buffers = Arrays.asList(array).subList(offset, offset + length);
    for (ByteBuffer buffer : buffers) {
      requirePresent(buffer);
    }
  }

  static void requirePresent(@Nullable ByteBuffer buffer) {
    if (buffer == null) {
      throw new IllegalArgumentException("A buffer is null");
    }
  }

  static void requireWritable(ByteBuffer buffer) {
    requirePresent(buffer);
    if (buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
  }

  void requireWritable() {
    buffers.forEach(Buffers::requireWritable);
  }

  /** The total, capped at the largest int. */
  int remaining() {
    long total = 0;
    for (ByteBuffer buffer : buffers) {
      total += buffer.remaining();
    }
    return (int) Math.min(total, Integer.MAX_VALUE);
  }

  /**
   * Consumes up to one record's bytes into a buffer that has an array. It is a view, which holds
   * until this thread next calls this method.
   */
  ByteBuffer take(int count) {
    ByteBuffer first = buffers.get(0);
    if (first.hasArray() && first.remaining() >= count) {
      ByteBuffer view = first.slice(first.position(), count);
      first.position(first.position() + count);
      return view;
    }
    ByteBuffer gathered = ByteBuffer.wrap(GATHERED.get(), 0, count);
    for (ByteBuffer buffer : buffers) {
      move(buffer, gathered);
    }
    return gathered.flip();
  }

  /** Scatters the data, for which there must be room. */
  void put(ByteBuffer data) {
    for (ByteBuffer buffer : buffers) {
      move(data, buffer);
    }
  }

  private static void move(ByteBuffer from, ByteBuffer to) {
    int count = Math.min(from.remaining(), to.remaining());
    to.put(to.position(), from, from.position(), count);
    to.position(to.position() + count);
    from.position(from.position() + count);
  }
}

package dev.propolis.tee;

import static java.util.Objects.requireNonNull;

import dev.propolis.tee.internal.NativeFailure;
import dev.propolis.tee.internal.NativeTee;
import dev.propolis.tee.internal.ResultCode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A session with one TA. Thread-safe: calls run one at a time, as they do in a TA instance. */
public final class TeeSession implements AutoCloseable {
  private static final long CLOSED = 0;

  /** To hand a part over JNI costs as much as to copy this many bytes. */
  private static final int SMALL_PART_BYTES = 1024;

  private final UUID ta;
  private final int bufferBytes;
  private final Consumer<TeeSession> onClosed;
  private final Object lock = new Object();
  private long handle;

  TeeSession(long handle, UUID ta, int bufferBytes, Consumer<TeeSession> onClosed) {
    this.handle = handle;
    this.ta = ta;
    this.bufferBytes = bufferBytes;
    this.onClosed = onClosed;
  }

  /**
   * Runs a command whose parameters are an input and an output memory reference.
   *
   * @return what the TA wrote to the output
   * @throws TeeException if the command fails, the request exceeds the session's buffer, or the
   *     session is closed
   */
  public byte[] invoke(int command, byte[] request) throws TeeException {
    return invoke(command, List.of(requireNonNull(request, "request")));
  }

  /**
   * As above, for a request in parts. Large ones are copied once, straight into the shared buffer.
   */
  public byte[] invoke(int command, List<byte[]> parts) throws TeeException {
    byte[][] request = parts.toArray(byte[][]::new);
    long size = 0;
    for (byte[] part : request) {
      size += part.length;
    }
    if (size > bufferBytes) {
      throw new TeeException(
          "A request of " + size + " bytes exceeds the buffer of " + bufferBytes,
          ResultCode.EXCESS_DATA);
    }
    if (size < (long) SMALL_PART_BYTES * request.length) {
      ByteBuffer joined = ByteBuffer.allocate((int) size);
      parts.forEach(joined::put);
      request = new byte[][] {joined.array()};
    }
    synchronized (lock) {
      if (handle == CLOSED) {
        throw new TeeException("The session with TA " + ta + " is closed", ResultCode.BAD_STATE);
      }
      try {
        return NativeTee.invoke(handle, command, request);
      } catch (NativeFailure failure) {
        throw new TeeException("Command " + command + " of TA " + ta + " failed", failure);
      }
    }
  }

  /** Waits for a running call, then ends the session and frees its buffers. Idempotent. */
  @Override
  public void close() {
    synchronized (lock) {
      if (handle != CLOSED) {
        NativeTee.closeSession(handle);
        handle = CLOSED;
        // Last, so that the context cannot be freed while this session still uses it.
        onClosed.accept(this);
      }
    }
  }
}

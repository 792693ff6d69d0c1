package dev.propolis.tee.internal;

import org.jspecify.annotations.Nullable;

/**
 * The native methods, usable after {@link NativeLibraries#loadJni}.
 *
 * <p>A handle is a pointer. The caller uses it from one thread at a time, never after closing it,
 * and closes sessions before their context.
 */
public final class NativeTee {
  private NativeTee() {}

  /** Loads a client library and initializes a context on the named TEE, or on its default one. */
  public static native long openContext(byte[] library, byte @Nullable [] teeName)
      throws NativeFailure;

  /** Finalizes a context and unloads its client library. */
  public static native void closeContext(long context);

  /** Allocates two shared buffers and opens a session. */
  public static native long openSession(
      long context, long uuidHigh, long uuidLow, byte[] parameter, int bufferBytes)
      throws NativeFailure;

  /** Runs one command through the session's buffers. The request is its parts in order. */
  public static native byte[] invoke(long session, int command, byte[][] request)
      throws NativeFailure;

  /** Closes a session and releases its buffers. */
  public static native void closeSession(long session);
}

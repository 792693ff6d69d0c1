package dev.propolis.tee;

import static java.util.Objects.requireNonNull;

import dev.propolis.tee.internal.NativeFailure;
import dev.propolis.tee.internal.NativeLibraries;
import dev.propolis.tee.internal.NativeTee;
import dev.propolis.tee.internal.ResultCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one TEE. Thread-safe.
 *
 * <p>The caller names the back end; neither stands in for the other. {@code nativeDir} is the
 * folder that holds {@code linux-x86_64/} and {@code linux-aarch64/}.
 */
public final class TeeContext implements AutoCloseable {
  private static final long CLOSED = 0;

  private final Set<TeeSession> sessions = ConcurrentHashMap.newKeySet();
  private final Object lock = new Object();
  private long handle;

  private TeeContext(long handle) {
    this.handle = handle;
  }

  /**
   * Connects to OP-TEE.
   *
   * @param clientLibrary the name or path of OP-TEE's client library, such as {@code libteec.so.2}
   */
  public static TeeContext optee(Path nativeDir, String clientLibrary) throws TeeException {
    requireNonNull(nativeDir, "nativeDir");
    requireNonNull(clientLibrary, "clientLibrary");
    if (clientLibrary.isEmpty() || clientLibrary.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("clientLibrary is not a file name");
    }
    try {
      return connect(nativeDir, clientLibrary, null);
    } catch (NativeFailure failure) {
      throw new TeeException("Cannot reach OP-TEE through " + clientLibrary, failure);
    }
  }

  /**
   * Starts the simulator, which gives process isolation but no hardware protection.
   *
   * @param stateDir holds the simulator's random hardware key; both are created on first use. A key
   *     that is damaged, lost or open to other users is an error, and is never replaced
   */
  public static TeeContext simulator(Path nativeDir, Path stateDir) throws TeeException {
    return simulator(nativeDir, stateDir, "");
  }

  /**
   * Starts the simulator without OP-TEE's limit on the memory of all instances together.
   *
   * @param heapBytes the heap of each instance, where that is more than its TA declares
   * @throws IllegalArgumentException if {@code heapBytes} is not positive
   */
  public static TeeContext simulator(Path nativeDir, Path stateDir, long heapBytes)
      throws TeeException {
    if (heapBytes <= 0) {
      throw new IllegalArgumentException("heapBytes must be positive");
    }
    return simulator(nativeDir, stateDir, "heap=" + heapBytes + ":");
  }

  private static TeeContext simulator(Path nativeDir, Path stateDir, String options)
      throws TeeException {
    requireNonNull(nativeDir, "nativeDir");
    Path state = requireNonNull(stateDir, "stateDir").toAbsolutePath();
    try {
      Files.createDirectories(state);
    } catch (IOException e) {
      throw new TeeException(
          "Cannot create the simulator's folder " + state + ": " + e,
          ResultCode.STORAGE_NOT_AVAILABLE);
    }
    try {
      return connect(nativeDir, NativeLibraries.simulator(nativeDir).toString(), options + state);
    } catch (NativeFailure failure) {
      throw new TeeException("Cannot start the TEE simulator" + keyAdvice(failure, state), failure);
    }
  }

  private static String keyAdvice(NativeFailure failure, Path stateDir) {
    String key = ", as " + stateDir.resolve("hardware-key");
    if (failure.code() == ResultCode.CORRUPT_OBJECT.code()) {
      return key
          + " is damaged or lost. Restore it, or use an empty folder and enrol the new identity";
    }
    if (failure.code() == ResultCode.SECURITY.code()) {
      return key + " is open to other users. Set its mode to 0600";
    }
    if (failure.code() == ResultCode.STORAGE_NOT_AVAILABLE.code()) {
      return key + " cannot be read or created";
    }
    return "";
  }

  private static TeeContext connect(Path nativeDir, String library, @Nullable String teeName)
      throws NativeFailure {
    NativeLibraries.loadJni(nativeDir);
    return new TeeContext(
        NativeTee.openContext(
            NativeLibraries.fileName(library),
            teeName == null ? null : NativeLibraries.fileName(teeName)));
  }

  /**
   * Opens a session with a TA.
   *
   * @param parameter passed to the TA as one input memory reference
   * @param bufferBytes the size of each of the session's two shared buffers, and so of the largest
   *     request and the largest response
   * @throws IllegalArgumentException if {@code bufferBytes} is not positive
   * @throws TeeException if the TEE or the TA refuses, or this context is closed
   */
  public TeeSession openSession(UUID ta, byte[] parameter, int bufferBytes) throws TeeException {
    requireNonNull(ta, "ta");
    requireNonNull(parameter, "parameter");
    if (bufferBytes <= 0) {
      throw new IllegalArgumentException("bufferBytes must be positive");
    }
    synchronized (lock) {
      if (handle == CLOSED) {
        throw new TeeException("The TEE context is closed", ResultCode.BAD_STATE);
      }
      try {
        long opened =
            NativeTee.openSession(
                handle,
                ta.getMostSignificantBits(),
                ta.getLeastSignificantBits(),
                parameter,
                bufferBytes);
        TeeSession session = new TeeSession(opened, ta, bufferBytes, sessions::remove);
        sessions.add(session);
        return session;
      } catch (NativeFailure failure) {
        throw new TeeException("Cannot open a session with TA " + ta, failure);
      }
    }
  }

  /** Waits for running calls, then closes every session and the context. Idempotent. */
  @Override
  public void close() {
    synchronized (lock) {
      if (handle != CLOSED) {
        List.copyOf(sessions).forEach(TeeSession::close);
        NativeTee.closeContext(handle);
        handle = CLOSED;
      }
    }
  }
}

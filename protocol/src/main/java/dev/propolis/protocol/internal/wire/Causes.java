package dev.propolis.protocol.internal.wire;

import java.net.ConnectException;
import java.util.concurrent.CompletionException;

/** Puts an exception into words for a message. */
public final class Causes {
  private Causes() {}

  /** Returns the innermost message, or the exception's name where the JDK gives none. */
  public static String describe(Throwable failure) {
    String description = failure.getClass().getSimpleName();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause.getMessage() != null && !(cause instanceof CompletionException)) {
        description = cause.getMessage();
      } else if (cause instanceof ConnectException) {
        description = "the connection was refused, or the host is unknown";
      }
    }
    return Printable.of(description);
  }
}

package dev.propolis.protocol.internal.wire;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.PKIXReason;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;

/** Puts an exception into words for a message. */
public final class Causes {
  private Causes() {}

  /**
   * Returns the innermost message. Where the JDK gives none, or one that hides the cause, this has
   * words of its own.
   */
  public static String describe(Throwable failure) {
    String description = failure.getClass().getSimpleName();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertPathBuilderException
          || (cause instanceof CertPathValidatorException invalid
              && (invalid.getReason() == PKIXReason.NO_TRUST_ANCHOR
                  || invalid.getReason()
                      == CertPathValidatorException.BasicReason.INVALID_SIGNATURE))) {
        return "the certificate is not from a trusted CA";
      } else if (cause instanceof CertificateExpiredException) {
        return Printable.of("the certificate has expired (" + cause.getMessage() + ")");
      } else if (cause instanceof CertificateNotYetValidException) {
        return Printable.of("the certificate is not valid yet (" + cause.getMessage() + ")");
      } else if (cause instanceof UnknownHostException
          || (cause instanceof ConnectException && has(cause, IllegalArgumentException.class))) {
        // The JDK's HTTP client gives an unresolved address as an illegal argument.
        return "the host name is unknown";
      } else if (cause.getMessage() != null && !(cause instanceof CompletionException)) {
        description = cause.getMessage();
      } else if (cause instanceof ConnectException) {
        description = "the connection was refused";
      } else if (cause instanceof TimeoutException) {
        description = "it timed out";
      }
    }
    return Printable.of(description);
  }

  /** Whether {@code failure} is of this type, or was caused by one that is. */
  public static boolean has(Throwable failure, Class<? extends Throwable> type) {
    return type.isInstance(failure)
        || (failure.getCause() != null && has(failure.getCause(), type));
  }
}

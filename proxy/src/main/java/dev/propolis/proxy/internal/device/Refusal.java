package dev.propolis.proxy.internal.device;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.wire.Causes;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Why a device is told no, as an MQTT 5 reason code and in words. */
final class Refusal extends RuntimeException {

  static final int UNSPECIFIED = 0x80;
  static final int MALFORMED_PACKET = 0x81;
  static final int PROTOCOL_ERROR = 0x82;
  static final int IMPLEMENTATION_SPECIFIC = 0x83;
  static final int UNSUPPORTED_VERSION = 0x84;
  static final int INVALID_CLIENT_ID = 0x85;
  static final int BAD_LOGIN = 0x86;
  static final int NOT_AUTHORIZED = 0x87;
  static final int SERVER_UNAVAILABLE = 0x88;
  static final int SERVER_BUSY = 0x89;
  static final int SHUTTING_DOWN = 0x8B;
  static final int BAD_AUTHENTICATION_METHOD = 0x8C;
  static final int KEEP_ALIVE_TIMEOUT = 0x8D;
  static final int TAKEN_OVER = 0x8E;
  static final int INVALID_FILTER = 0x8F;
  static final int RECEIVE_MAXIMUM_EXCEEDED = 0x93;
  static final int INVALID_TOPIC_ALIAS = 0x94;
  static final int PACKET_TOO_LARGE = 0x95;
  static final int QUOTA_EXCEEDED = 0x97;
  static final int CONNECTION_RATE_EXCEEDED = 0x9F;

  private static final long serialVersionUID = 1;

  final int code;

  /** The broker's {@code propolis-reason}. */
  final @Nullable String label;

  Refusal(int code, String reason) {
    this(code, reason, null);
  }

  private Refusal(int code, String reason, @Nullable String label) {
    super(reason, null, false, false);
    this.code = code;
    this.label = label;
  }

  /** Keeps the broker's reason code, if the failure has one. */
  static Refusal of(Throwable failure) {
    Throwable thrown =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    if (thrown instanceof Refusal refusal) {
      return refusal;
    }
    if (thrown instanceof IOException) {
      return new Refusal(
          UNSPECIFIED, "the proxy cannot keep the session's files: " + Causes.describe(thrown));
    }
    PropolisException cause = Failures.translate(thrown);
    int otherwise =
        switch (cause.kind()) {
          case TOKEN_REFUSED, TOKEN_EXPIRED, REVOKED, REFUSED -> NOT_AUTHORIZED;
          case SERVER_UNAVAILABLE, CONNECTION, NOT_CONNECTED, INTERRUPTED -> SERVER_UNAVAILABLE;
          case QUEUE_FULL -> QUOTA_EXCEEDED;
          case INVALID, PROTECTION_UNAVAILABLE, EXPIRED -> IMPLEMENTATION_SPECIFIC;
        };
    int given = cause.reasonCode().orElse(0);
    return new Refusal(
        given >= UNSPECIFIED ? given : otherwise,
        String.valueOf(cause.getMessage()),
        cause.reason().orElse(null));
  }

  /**
   * Whether a call has failed because the session has ended, so that nobody knows what became of
   * it.
   */
  static boolean isLoss(Throwable failure) {
    return switch (Failures.translate(failure).kind()) {
      case CONNECTION, NOT_CONNECTED, TOKEN_REFUSED, TOKEN_EXPIRED, REVOKED -> true;
      default -> false;
    };
  }

  /**
   * Returns the code if a kind of packet can have it, as {@code lookup} tells, and otherwise 0x80.
   */
  int codeIn(IntFunction<@Nullable Object> lookup) {
    return lookup.apply(code) != null ? code : UNSPECIFIED;
  }

  /** MQTT 3.1.1 section 3.2.2.3. */
  int returnCode() {
    return switch (code) {
      case UNSUPPORTED_VERSION -> 1;
      case INVALID_CLIENT_ID -> 2;
      case UNSPECIFIED,
          SERVER_UNAVAILABLE,
          SERVER_BUSY,
          SHUTTING_DOWN,
          QUOTA_EXCEEDED,
          CONNECTION_RATE_EXCEEDED ->
          3;
      case BAD_LOGIN -> 4;
      default -> 5;
    };
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}

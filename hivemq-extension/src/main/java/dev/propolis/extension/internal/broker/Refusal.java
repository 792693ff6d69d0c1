package dev.propolis.extension.internal.broker;

import dev.propolis.protocol.internal.ace.RefusalReason;
import org.jspecify.annotations.Nullable;

/**
 * Why a packet is refused, as the client is told.
 *
 * @param cause becomes the Reason String and part of the audit log, so it quotes nothing from the
 *     client
 */
public record Refusal(Code code, RefusalReason reason, String cause) {

  /** Ends the cause of what a stock client is refused on a protected topic. */
  public static final String USE_PROXY =
      "; a stock MQTT client can use protected topics through `propolis proxy`";

  /** The reason codes that the extension uses (MQTT 5 section 2.4). */
  public enum Code {
    /** In an acknowledgement: the client should seal the message anew and send it again. */
    IMPLEMENTATION_SPECIFIC_ERROR,
    UNSUPPORTED_PROTOCOL_VERSION,
    NOT_AUTHORIZED,
    SERVER_UNAVAILABLE,
    SERVER_BUSY,
    SERVER_SHUTTING_DOWN,
    BAD_AUTHENTICATION_METHOD,
    MESSAGE_RATE_TOO_HIGH,
    QUOTA_EXCEEDED,
    PAYLOAD_FORMAT_INVALID
  }

  public static Refusal notAuthorized(RefusalReason reason, @Nullable String cause) {
    return new Refusal(Code.NOT_AUTHORIZED, reason, String.valueOf(cause));
  }

  /** Returns a refusal that is not the client's fault, and that passes. */
  public static Refusal busy(String cause) {
    return new Refusal(Code.SERVER_BUSY, RefusalReason.BUSY, cause);
  }

  public static Refusal malformed(RefusalReason reason, @Nullable String cause) {
    return new Refusal(Code.PAYLOAD_FORMAT_INVALID, reason, String.valueOf(cause));
  }

  public static Refusal tooFast(String cause) {
    return new Refusal(Code.MESSAGE_RATE_TOO_HIGH, RefusalReason.TOO_FAST, cause);
  }
}

package dev.propolis.client;

import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** An operation failed. The message names the cause, and holds no secret or payload. */
public final class PropolisException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Where the fault lies. Later releases can add kinds. */
  public enum Kind {
    /** A setting, an argument or a message is not valid, or is beyond a limit. */
    INVALID,
    /** The authorization server cannot be reached, or its answer is of no use. */
    SERVER_UNAVAILABLE,
    /** The authorization server refuses this client or its request. */
    TOKEN_REFUSED,
    /** The broker cannot be reached, or the connection ended. */
    CONNECTION,
    /** The broker says that the token has expired. */
    TOKEN_EXPIRED,
    /** The broker says that the client or its token is revoked. */
    REVOKED,
    /** The broker, or the client's own grant, refuses; {@link #reason} says why. */
    REFUSED,
    /** The topic's protection cannot be had, so nothing was sent. */
    PROTECTION_UNAVAILABLE,
    /** The message expired while it waited to be sent. */
    EXPIRED,
    /** Too many publishes are waiting. */
    QUEUE_FULL,
    /** The client has not connected yet, or has stopped. */
    NOT_CONNECTED,
    /** The waiting thread was interrupted. */
    INTERRUPTED
  }

  private final Kind kind;
  private final @Nullable Integer reasonCode;
  private final @Nullable String reason;

  /** Makes an exception without a reason code. */
  public PropolisException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    reasonCode = null;
    reason = null;
  }

  /**
   * Makes an exception with an MQTT 5 reason code, and the label of its reason if that is known.
   */
  public PropolisException(Kind kind, String message, int reasonCode, @Nullable String reason) {
    super(message);
    this.kind = kind;
    this.reasonCode = reasonCode;
    this.reason = reason;
  }

  /** Returns where the fault lies. */
  public Kind kind() {
    return kind;
  }

  /** Returns the MQTT 5 reason code, such as 0x87 for Not authorized, if there is one. */
  public OptionalInt reasonCode() {
    return reasonCode == null ? OptionalInt.empty() : OptionalInt.of(reasonCode);
  }

  /**
   * Returns the broker's {@code propolis-reason}, such as {@code policy_changed}, if it gave one.
   * What the client's own grant refuses has {@code out_of_scope}.
   */
  public Optional<String> reason() {
    return Optional.ofNullable(reason);
  }
}

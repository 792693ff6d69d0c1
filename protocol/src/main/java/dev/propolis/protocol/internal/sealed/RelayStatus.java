package dev.propolis.protocol.internal.sealed;

/** How one relay operation ended. */
public enum RelayStatus {
  OK(0, "done"),
  MALFORMED(1, "it is malformed or too large"),
  NO_TIME(2, "the relay has not had the time from the authorization server yet"),
  BAD_SIGNATURE(3, "a signature does not verify"),
  STALE_NONCE(4, "the time answer is late, or not for the pending nonce"),
  WRONG_RELAY(5, "it belongs to another relay"),
  GRANT_EXPIRED(6, "the grant has expired"),
  UNKNOWN_KEY(7, "the relay does not know the key"),
  NOT_AUTHENTIC(8, "it was altered, or is for another topic or origin"),
  NOT_AUTHORIZED(9, "the grant does not cover the topic"),
  BEFORE_RIGHT(10, "it is older than the subscriber's right"),
  MESSAGE_EXPIRED(11, "the message has expired"),
  FROM_FUTURE(12, "its send time lies in the future"),
  NO_SPACE(13, "the relay is short of space"),
  INTERNAL(14, "a call inside the TEE failed"),
  BACKDATED(
      15,
      "it is dated before its grant; if a client of an earlier release sent it, upgrade that client");

  final int code;
  private final String description;

  RelayStatus(int code, String description) {
    this.code = code;
    this.description = description;
  }

  public String description() {
    return description;
  }
}

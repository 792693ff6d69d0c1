package dev.propolis.protocol.internal.ace;

/** A token is refused. The message names the cause and quotes nothing from the token. */
public final class TokenException extends Exception {
  private static final long serialVersionUID = 1;

  private final RefusalReason reason;

  TokenException(RefusalReason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public RefusalReason reason() {
    return reason;
  }
}

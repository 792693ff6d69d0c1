package dev.propolis.protocol.internal.ace;

/** A token is refused. The message names the cause and quotes nothing from the token. */
public final class TokenException extends Exception {
  private static final long serialVersionUID = 1;

  /** Why a token is refused, in the order of the checks. */
  public enum Reason {
    MALFORMED,
    INACTIVE,
    UNSIGNED,
    WRONG_ALGORITHM,
    UNKNOWN_KEY,
    BAD_SIGNATURE,
    WRONG_ISSUER,
    EXPIRED,
    NOT_YET_VALID,
    WRONG_AUDIENCE,
    BAD_CLAIMS;

    /** Returns the name that clients and the audit log know it by. */
    public RefusalReason asRefusal() {
      return RefusalReason.valueOf("TOKEN_" + name());
    }
  }

  private final Reason reason;

  TokenException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}

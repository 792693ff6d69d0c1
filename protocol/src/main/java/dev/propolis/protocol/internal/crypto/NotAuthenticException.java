package dev.propolis.protocol.internal.crypto;

/** Well-formed input fails a signature, a tag or a check on who vouches for it. */
public final class NotAuthenticException extends Exception {
  private static final long serialVersionUID = 1;

  public NotAuthenticException(String message) {
    super(message);
  }
}

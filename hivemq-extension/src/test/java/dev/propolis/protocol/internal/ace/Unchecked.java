package dev.propolis.protocol.internal.ace;

/** Lets a test's claims pass for a verified token, which only this package can do. */
public final class Unchecked {
  private Unchecked() {}

  public static VerifiedToken token(TokenClaims claims) {
    return new VerifiedToken(claims);
  }
}

package dev.propolis.protocol.internal.ace;

/** A token that has passed a {@link TokenVerifier}. Its bearer has yet to prove possession. */
public final class VerifiedToken {
  private final TokenClaims claims;

  VerifiedToken(TokenClaims claims) {
    this.claims = claims;
  }

  public TokenClaims claims() {
    return claims;
  }
}

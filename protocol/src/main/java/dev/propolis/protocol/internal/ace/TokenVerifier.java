package dev.propolis.protocol.internal.ace;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jwt.JWT;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.JWTParser;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Validates tokens for one broker, in the order of RFC 9200 section 5.10.1.1. */
public final class TokenVerifier {
  /** How far the issuer's clock may run ahead of ours. Expiry has no leeway. */
  public static final Duration ISSUER_CLOCK_LEEWAY = Duration.ofSeconds(60);

  private final String issuer;
  private final String audience;
  private final Secret brokerKey;
  private final Function<String, Optional<VerifyingKey>> signingKeys;
  private final Clock clock;

  /** {@code signingKeys} looks up the issuer's keys by id. No key is ever taken from a token. */
  public TokenVerifier(
      String issuer,
      String audience,
      Secret brokerKey,
      Function<String, Optional<VerifyingKey>> signingKeys,
      Clock clock) {
    this.issuer = issuer;
    this.audience = audience;
    this.brokerKey = brokerKey;
    this.signingKeys = signingKeys;
    this.clock = clock;
  }

  public VerifiedToken verify(String token) throws TokenException {
    return check(signedClaims(parse(token)));
  }

  /** Validates what the issuer, over an authenticated channel, has answered about a token. */
  public VerifiedToken verifyIntrospected(String answer) throws TokenException {
    JWTClaimsSet claims;
    try {
      claims = JWTClaimsSet.parse(answer);
    } catch (ParseException | RuntimeException e) {
      // Nimbus lets an unchecked exception out for the JSON value null.
      throw new TokenException(
          RefusalReason.TOKEN_BAD_CLAIMS, "the AS's answer about the token is malformed");
    }
    if (!Boolean.TRUE.equals(claims.getClaim("active"))) {
      throw new TokenException(
          RefusalReason.TOKEN_INACTIVE, "the AS does not know the token, or it has ended");
    }
    return check(claims);
  }

  private VerifiedToken check(JWTClaimsSet claims) throws TokenException {
    if (!issuer.equals(claims.getIssuer())) {
      throw new TokenException(
          RefusalReason.TOKEN_WRONG_ISSUER, "the token is from another issuer");
    }
    Instant expiresAt = checkTimes(claims);
    if (!claims.getAudience().contains(audience)) {
      throw new TokenException(
          RefusalReason.TOKEN_WRONG_AUDIENCE, "the token is for another audience");
    }
    try {
      if (!(claims.getClaim("scope") instanceof String scope)) {
        throw new FormatException("it has no scope");
      }
      PrivateClaim extra = PrivateClaim.read(claims.getClaim(PrivateClaim.NAME));
      return new VerifiedToken(
          new TokenClaims(
              issuer,
              audience,
              Names.check(requireNonNullElse(claims.getSubject(), "")),
              requireNonNullElse(claims.getJWTID(), ""),
              instantOrEpoch(claims.getIssueTime()),
              expiresAt,
              ConfirmationClaim.read(claims, brokerKey),
              extra.applyTo(Scope.parse(scope)),
              extra.revision(),
              claims.getClaim("cnonce") instanceof String cnonce
                  ? Optional.of(cnonce)
                  : Optional.empty(),
              extra.lacksGrant(),
              extra.replacedAt()));
    } catch (FormatException e) {
      throw new TokenException(
          RefusalReason.TOKEN_BAD_CLAIMS, "the token is not usable: " + e.getMessage());
    }
  }

  private static SignedJWT parse(String token) throws TokenException {
    if (token.length() > TokenSigner.MAX_TOKEN_LENGTH) {
      throw new TokenException(
          RefusalReason.TOKEN_MALFORMED,
          "malformed token: it is longer than " + TokenSigner.MAX_TOKEN_LENGTH + " characters");
    }
    JWT parsed;
    try {
      parsed = JWTParser.parse(token);
    } catch (ParseException | RuntimeException e) {
      // Nimbus lets unchecked exceptions out for some malformed headers.
      throw new TokenException(RefusalReason.TOKEN_MALFORMED, "malformed token: it is not a JWT");
    }
    if (parsed instanceof PlainJWT) {
      throw new TokenException(
          RefusalReason.TOKEN_UNSIGNED, "the token is not signed: its algorithm is none");
    }
    if (parsed instanceof SignedJWT jwt
        && JWSAlgorithm.EdDSA.equals(jwt.getHeader().getAlgorithm())) {
      return jwt;
    }
    throw new TokenException(
        RefusalReason.TOKEN_WRONG_ALGORITHM, "the token is not signed with EdDSA");
  }

  private JWTClaimsSet signedClaims(SignedJWT jwt) throws TokenException {
    // RFC 7515 section 4.1.11: we understand no critical header parameter.
    if (jwt.getHeader().getCriticalParams() != null) {
      throw new TokenException(
          RefusalReason.TOKEN_MALFORMED, "malformed token: it has a critical header parameter");
    }
    VerifyingKey key =
        Optional.ofNullable(jwt.getHeader().getKeyID())
            .flatMap(signingKeys)
            .orElseThrow(
                () ->
                    new TokenException(
                        RefusalReason.TOKEN_UNKNOWN_KEY, "the token's signing key is unknown"));
    try {
      if (!key.verifies(
          jwt.getSigningInput(), Base64Url.decode(jwt.getSignature().toString(), "signature"))) {
        throw new TokenException(
            RefusalReason.TOKEN_BAD_SIGNATURE, "the token's signature does not verify");
      }
      return jwt.getJWTClaimsSet();
    } catch (ParseException | FormatException e) {
      throw new TokenException(
          RefusalReason.TOKEN_MALFORMED, "malformed token: a part of it does not parse");
    }
  }

  private Instant checkTimes(JWTClaimsSet claims) throws TokenException {
    Instant now = clock.instant();
    Instant expiresAt = instantOrEpoch(claims.getExpirationTime());
    if (!now.isBefore(expiresAt)) {
      throw new TokenException(RefusalReason.TOKEN_EXPIRED, "the token has expired");
    }
    Duration ahead = Duration.between(now, instantOrEpoch(claims.getNotBeforeTime()));
    if (ahead.compareTo(ISSUER_CLOCK_LEEWAY) > 0) {
      throw new TokenException(
          RefusalReason.TOKEN_NOT_YET_VALID,
          "the token is not valid for another " + ahead.toSeconds() + " s; check the clocks");
    }
    return expiresAt;
  }

  private static Instant instantOrEpoch(@Nullable Date date) {
    return date == null ? Instant.EPOCH : date.toInstant();
  }
}

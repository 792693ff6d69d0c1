package dev.propolis.protocol.internal.ace;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;

/**
 * What a token says. One that comes from a peer is had only from a {@link VerifiedToken}.
 *
 * @param revision orders the token among the changes of the feed
 * @param cnonce the broker's nonce from the token request (RFC 9200 section 5.3.1)
 * @param lacksGrant whether it says that it came without a grant, so that its holder can make no
 *     offer
 * @param replacedAt the revision at which its holder took the place of another device, or 0
 */
public record TokenClaims(
    String issuer,
    String audience,
    String subject,
    String id,
    Instant issuedAt,
    Instant expiresAt,
    ConfirmationKey confirmation,
    Policy policy,
    long revision,
    Optional<String> cnonce,
    boolean lacksGrant,
    long replacedAt) {

  /** Makes the claims of a first device's token that does not say whether it came with a grant. */
  public TokenClaims(
      String issuer,
      String audience,
      String subject,
      String id,
      Instant issuedAt,
      Instant expiresAt,
      ConfirmationKey confirmation,
      Policy policy,
      long revision,
      Optional<String> cnonce) {
    this(
        issuer,
        audience,
        subject,
        id,
        issuedAt,
        expiresAt,
        confirmation,
        policy,
        revision,
        cnonce,
        false,
        0);
  }

  JWTClaimsSet toJwt(Secret brokerKey) {
    JWTClaimsSet.Builder builder =
        new JWTClaimsSet.Builder()
            .issuer(issuer)
            .audience(audience)
            .subject(subject)
            .jwtID(id)
            .issueTime(Date.from(issuedAt))
            .notBeforeTime(Date.from(issuedAt))
            .expirationTime(Date.from(expiresAt))
            .claim("scope", Scope.encode(policy.allowed()))
            .claim(
                PrivateClaim.NAME,
                PrivateClaim.of(policy, revision, lacksGrant, replacedAt).toJson());
    cnonce.ifPresent(nonce -> builder.claim("cnonce", nonce));
    ConfirmationClaim.write(builder, confirmation, brokerKey);
    return builder.build();
  }
}

package dev.propolis.as.internal.tokens;

import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.as.internal.brokers.Broker;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.keys.KeyRing;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import java.text.ParseException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

/**
 * Turns claims into a token of either format, and back. An opaque token stands for a stored JWT.
 */
@Service
class AccessTokens {
  /** Of unexpired tokens that are opaque or revoked. Each takes room here, or in every broker. */
  static final int MAX_RECORDS_PER_CLIENT = 1000;

  /** Of a client's expired opaque tokens. Revoking one ends its retained messages and its offer. */
  private static final int KEPT_EXPIRED_OPAQUE = 100;

  /** A token that this server has issued. It may be revoked. */
  record Genuine(VerifiedToken token, Broker broker) {
    TokenClaims claims() {
      return token.claims();
    }
  }

  private final OpaqueTokenStore opaqueTokens;
  private final RevokedTokenStore revokedTokens;
  private final BrokerStore brokers;
  private final KeyRing keys;
  private final String issuer;
  private final Clock clock;

  AccessTokens(
      OpaqueTokenStore opaqueTokens,
      RevokedTokenStore revokedTokens,
      BrokerStore brokers,
      KeyRing keys,
      Settings settings,
      Clock clock) {
    this.opaqueTokens = opaqueTokens;
    this.revokedTokens = revokedTokens;
    this.brokers = brokers;
    this.keys = keys;
    issuer = settings.issuer();
    this.clock = clock;
  }

  /** Belongs inside {@link Ledger#commit}. */
  String write(TokenClaims claims, Broker broker, boolean opaque, Instant now)
      throws FormatException {

    if (opaqueTokens.countUnexpired(claims.subject(), now)
            + revokedTokens.countUnexpired(claims.subject(), now)
        >= MAX_RECORDS_PER_CLIENT) {
      throw Refusal.of(
          HttpStatus.TOO_MANY_REQUESTS,
          "temporarily_unavailable",
          "The client has "
              + MAX_RECORDS_PER_CLIENT
              + " opaque or revoked tokens; some must expire first.");
    }
    String jwt = keys.signToken(claims, broker.tokenKey());
    if (!opaque) {
      return jwt;
    }
    opaqueTokens.trimExpired(claims.subject(), KEPT_EXPIRED_OPAQUE, now);
    String token = OpaqueToken.generate();
    opaqueTokens.insert(token, jwt, claims);
    return token;
  }

  /** Finds a token that has not expired. */
  Optional<Genuine> read(String token) {
    return jwtOf(token).flatMap(jwt -> verify(jwt, clock.instant(), keys::tokenKey));
  }

  /** Finds a token as of its issue. An opaque one is forgotten in the end. */
  Optional<Genuine> readEvenIfExpired(String token) {
    return jwtOf(token).flatMap(jwt -> verify(jwt, Instant.EPOCH, keys::presentOrPastTokenKey));
  }

  private Optional<String> jwtOf(String token) {
    return OpaqueToken.hasShape(token) ? opaqueTokens.jwtOf(token) : Optional.of(token);
  }

  private Optional<Genuine> verify(
      String jwt, Instant at, Function<String, Optional<VerifyingKey>> signingKeys) {
    String audience;
    Instant notBefore;
    try {
      // Unverified as yet. They only choose how the token is verified.
      JWTClaimsSet claims = SignedJWT.parse(jwt).getJWTClaimsSet();
      audience = Names.checkAscii(claims.getAudience().get(0));
      notBefore = claims.getNotBeforeTime().toInstant();
    } catch (ParseException | FormatException | RuntimeException e) {
      return Optional.empty();
    }
    // If this clock has been set back, a token from its future is still live at the brokers.
    Clock time = Clock.fixed(Collections.max(List.of(at, notBefore)), ZoneOffset.UTC);
    return brokers
        .find(audience)
        .flatMap(
            broker -> {
              try {
                return Optional.of(
                    new Genuine(
                        new TokenVerifier(issuer, audience, broker.tokenKey(), signingKeys, time)
                            .verify(jwt),
                        broker));
              } catch (TokenException e) {
                return Optional.empty();
              }
            });
  }
}

package dev.propolis.as.internal.credentials;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.as.internal.settings.Settings;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Authenticates clients by {@code private_key_jwt} (RFC 7523 sections 2.2 and 3). */
@Service
public class ClientAssertions {
  public static final String PARAMETER = "client_assertion";

  private static final String TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final Duration CLOCK_LEEWAY = Duration.ofSeconds(60);

  /** Stands in for a missing key, so that timing shows no names. */
  private static final VerifyingKey NOBODYS_KEY = SigningKey.generate().verifyingKey();

  private final CredentialStore store;
  private final Set<String> audiences;
  private final Ledger ledger;
  private final Clock clock;
  private final RateLimits limits;

  ClientAssertions(
      CredentialStore store, Settings settings, Ledger ledger, Clock clock, RateLimits limits)
      throws FormatException {
    this.store = store;
    audiences =
        Set.of(settings.issuer(), HttpsUrl.parse(settings.issuer()).endpoint("/token").toString());
    this.ledger = ledger;
    this.clock = clock;
    this.limits = limits;
  }

  /** Returns whom an assertion says that it is from, unchecked. */
  public static Optional<String> claimedName(Body body) {
    try {
      return Optional.ofNullable(
              SignedJWT.parse(body.parameters().text(PARAMETER)).getJWTClaimsSet().getSubject())
          .filter(Names::isValid);
    } catch (ParseException | RuntimeException e) {
      return Optional.empty();
    }
  }

  /** Says why an assertion is refused only if the client's key has signed it. */
  public Optional<ClientLogin> authenticate(Body body) {
    SignedJWT jwt;
    JWTClaimsSet claims;
    String name;
    byte[] signature;
    try {
      Members parameters = body.parameters();
      jwt = SignedJWT.parse(parameters.text(PARAMETER));
      claims = jwt.getJWTClaimsSet();
      name = Names.check(requireNonNullElse(claims.getSubject(), ""));
      signature = Base64Url.decode(jwt.getSignature().toString(), "signature");
      if (!parameters.text("client_assertion_type").equals(TYPE)
          || !parameters.optionalText("client_id").orElse(name).equals(name)
          || !JWSAlgorithm.EdDSA.equals(jwt.getHeader().getAlgorithm())
          || jwt.getHeader().getCriticalParams() != null) {
        return Optional.empty();
      }
    } catch (ParseException | FormatException | RuntimeException e) {
      // Nimbus lets unchecked exceptions out for some malformed headers.
      return Optional.empty();
    }

    VerifyingKey key = store.of(name).key().orElse(NOBODYS_KEY);
    if (!key.verifies(jwt.getSigningInput(), signature)) {
      return Optional.empty();
    }
    checkParties(claims, name);
    // Anyone may have seen an old assertion, and must not use up the client's allowance with it.
    checkFresh(claims, name, clock.instant());
    limits.chargeClient(name);
    // In a transaction of its own, so that it stays spent if the request then fails.
    return Optional.of(
        ledger.commit(
            now -> {
              checkFresh(claims, name, now);
              store.spendAssertion(
                  name, claims.getJWTID(), instantOrEpoch(claims.getExpirationTime()), now);
              return new ClientLogin.ByKey(name, key);
            }));
  }

  private void checkParties(JWTClaimsSet claims, String name) {
    if (!name.equals(claims.getIssuer())) {
      throw refuse("its iss must equal its sub");
    }
    // Any other party that it names could replay it here.
    if (claims.getAudience().isEmpty()
        || !claims.getAudience().stream()
            .allMatch(each -> each != null && audiences.contains(each))) {
      throw refuse("its aud must be this server's issuer or token endpoint, and nobody else");
    }
  }

  private void checkFresh(JWTClaimsSet claims, String name, Instant now) {
    Instant expiry = instantOrEpoch(claims.getExpirationTime());
    if (!now.isBefore(expiry) || expiry.isAfter(now.plus(LONGEST))) {
      throw refuse("its exp must be within 5 minutes after the server's time, " + now);
    }
    if (instantOrEpoch(claims.getNotBeforeTime()).isAfter(now.plus(CLOCK_LEEWAY))) {
      throw refuse("its nbf is after the server's time, " + now);
    }
    String id = requireNonNullElse(claims.getJWTID(), "");
    if (id.isEmpty()) {
      throw refuse("it has no jti");
    }
    if (store.isSpent(name, id, now)) {
      throw refuse("its jti has been used");
    }
  }

  private static Instant instantOrEpoch(@Nullable Date date) {
    return date == null ? Instant.EPOCH : date.toInstant();
  }

  private static Refusal refuse(String reason) {
    return Refusal.invalidClient("The assertion is refused: " + reason + ".");
  }
}

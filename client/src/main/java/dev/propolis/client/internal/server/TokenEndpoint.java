package dev.propolis.client.internal.server;

import static java.util.Objects.requireNonNull;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.ProofKey;
import dev.propolis.client.internal.credentials.AccessToken;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.JcaKeys;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.SealingKey;
import dev.propolis.client.internal.credentials.ServerTime;
import dev.propolis.client.internal.credentials.TokenKey;
import dev.propolis.client.internal.credentials.TokenLimits;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.security.PublicKey;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gets tokens and grants from the authorization server (RFC 9200 section 5.8). */
public final class TokenEndpoint implements TokenSource {
  private static final String REPLACED = "propolis_replaced";
  private static final String SECRET_EXPIRES_IN = "propolis_secret_expires_in";

  // In base64url they then fit the 128 KiB of a request.
  private static final int MAX_OFFER_BYTES = 80 * 1024;

  /**
   * What a client asks for.
   *
   * @param sessionExpiry zero unless the session lasts
   */
  public record Parameters(
      @Nullable String audience,
      @Nullable String scope,
      boolean opaque,
      ProofKey proofKey,
      Sealing sealing,
      String clientIdSuffix,
      Duration sessionExpiry) {}

  private final AuthorizationServer server;
  private final Account account;
  private final Parameters asked;
  private final String whom;
  private final SigningKey identity = SigningKey.generate();

  public TokenEndpoint(AuthorizationServer server, Account account, Parameters asked) {
    this(server, account, asked, account.name());
  }

  /** {@code whom} stands for the account in the message of a refusal. */
  public TokenEndpoint(AuthorizationServer server, Account account, Parameters asked, String whom) {
    this.whom = whom;
    this.server = server;
    this.account = account;
    this.asked = asked;
  }

  public Credentials fetch() {
    return fetch(null);
  }

  @Override
  public Credentials fetch(@Nullable String cnonce) {
    AuthorizationServer.Answer answer = withLatestSecret(() -> ask(cnonce));
    return server.read(
        answer,
        whom,
        json -> {
          Credentials credentials = toCredentials(json, answer);
          if (json.has(SECRET_EXPIRES_IN)) {
            account.onSecretExpiry(
                server,
                Duration.ofSeconds(json.number(SECRET_EXPIRES_IN)),
                requireNonNull(credentials.access()).lifetime());
          }
          return credentials;
        });
  }

  @Override
  public <T> T call(
      String path, Map<String, Object> parameters, String refused, JsonMembers.Reader<T> reader) {
    return server.read(
        withLatestSecret(
            () -> {
              Map<String, Object> request = new LinkedHashMap<>(parameters);
              Optional.ofNullable(asked.audience())
                  .ifPresent(audience -> request.put("audience", audience));
              return server.post(
                  path, "application/json", account.authenticate(server, request), request);
            }),
        refused,
        reader);
  }

  private AuthorizationServer.Answer withLatestSecret(
      Supplier<AuthorizationServer.Answer> request) {
    AuthorizationServer.Answer first = request.get();
    return first.status == 401 && account.reload() ? request.get() : first;
  }

  private List<OfferRenewal> renewOffers(List<Offer> offers) {
    List<String> texts = new ArrayList<>();
    int size = 0;
    for (Offer offer : offers) {
      size += offer.size();
      if (size > MAX_OFFER_BYTES || texts.size() == OfferRenewal.MAX_PER_REQUEST) {
        break;
      }
      texts.add(Base64Url.encode(offer.toByteArray()));
    }
    return call(
        OfferRenewal.PATH,
        Map.of("offers", texts),
        "to renew offers",
        json -> {
          List<OfferRenewal> renewals = json.objects("offers", OfferRenewal::read);
          if (renewals.isEmpty() || renewals.size() > texts.size()) {
            throw json.invalid("offers");
          }
          return renewals;
        });
  }

  private Duration sessionExpiry() {
    return Collections.min(List.of(asked.sessionExpiry(), Offer.MAX_LIFETIME));
  }

  private AuthorizationServer.Answer ask(@Nullable String cnonce) {
    Map<String, Object> request = new LinkedHashMap<>();
    request.put("grant_type", "client_credentials");
    request.put("propolis_key_claim", Base64Url.encode(KeyClaim.sign(account.name(), identity)));
    Optional.ofNullable(asked.audience()).ifPresent(audience -> request.put("audience", audience));
    Optional.ofNullable(asked.scope()).ifPresent(scope -> request.put("scope", scope));
    Optional.ofNullable(cnonce).ifPresent(hinted -> request.put("cnonce", hinted));
    if (!sessionExpiry().isZero()) {
      request.put(
          "propolis_session",
          Map.of(
              "client_id",
              Names.inClientId(account.name()) + asked.clientIdSuffix(),
              "expiry",
              sessionExpiry().toSeconds()));
    }
    request.put(
        "propolis_sealing",
        switch (asked.sealing()) {
          case ANY_TEE -> "any";
          case PRODUCTION_TEE -> "production";
          case NOT_IN_MQTT_311 -> "none";
        });
    if (asked.opaque()) {
      request.put("propolis_token_format", "opaque");
    }
    if (asked.proofKey() == ProofKey.ED25519) {
      request.put("req_cnf", Map.of("jwk", Jwks.toJwk(identity.verifyingKey()).toJSONObject()));
    }
    Optional<String> authorization = account.authenticate(server, request);
    return server.post("/token", "application/ace+json", authorization, request);
  }

  private Credentials toCredentials(JsonMembers json, AuthorizationServer.Answer answer)
      throws FormatException {
    AccessToken token = toToken(json, answer);
    SignedGrant signed = SignedGrant.parse(Base64Url.decode(json.text("propolis_grant"), "grant"));
    VerifyingKey root =
        VerifyingKey.of(Base64Url.decode(json.text("propolis_root_key"), "root key"));
    Verified<Grant> verified = verify(signed, root);
    Grant grant = verified.get();
    return new Credentials(
        token,
        grant,
        new ServerTime(grant.issuedAt(), answer.receipt),
        asked.sealing(),
        SealingKey.generate(signed, verified, identity, asked.sealing()),
        new PeerSetup(
            Signer.of(signed, identity),
            Judge.ofGrants(root, grant.audience()),
            grant.expiresAt().plus(sessionExpiry()),
            this::renewOffers));
  }

  private Verified<Grant> verify(SignedGrant signed, VerifyingKey root) throws FormatException {
    Verified<Grant> verified;
    try {
      verified = signed.verify(root);
    } catch (NotAuthenticException e) {
      throw new FormatException(String.valueOf(e.getMessage()));
    }
    Grant grant = verified.get();
    if (!grant.principal().equals(account.name())
        || !grant.publicKey().equals(identity.verifyingKey())
        || (asked.audience() != null && !grant.audience().equals(asked.audience()))) {
      throw new FormatException("the grant is not the one that was asked for");
    }
    return verified;
  }

  private AccessToken toToken(JsonMembers json, AuthorizationServer.Answer answer)
      throws FormatException {
    // RFC 9200 section 5.10.4: a token whose lifetime is unknown must not be used.
    long seconds = json.number("expires_in");
    if (seconds < 1 || seconds > Integer.MAX_VALUE) {
      throw json.invalid("expires_in");
    }
    if (!json.optionalText("token_type").orElse("PoP").equalsIgnoreCase("PoP")) {
      throw new FormatException("the token is not bound to a key");
    }
    String token = json.text("access_token");
    TokenKey key =
        asked.proofKey() == ProofKey.ED25519
            ? new TokenKey.Asymmetric(identity)
            : new TokenKey.Symmetric(Jwks.toSecret(keyIn(answer, "cnf")));
    PublicKey brokerKey = json.has("rs_cnf") ? JcaKeys.publicKey(keyIn(answer, "rs_cnf")) : null;
    return new AccessToken(
        token,
        key,
        Duration.ofSeconds(seconds),
        brokerKey,
        TokenLimits.of(token),
        json.has(ClientQueries.MEMBER)
            ? ClientQueries.read(json.object(ClientQueries.MEMBER))
            : ClientQueries.NONE,
        json.has(REPLACED) ? json.number(REPLACED) : 0);
  }

  private static JWK keyIn(AuthorizationServer.Answer answer, String confirmation)
      throws FormatException {
    try {
      Map<String, Object> holder =
          JSONObjectUtils.getJSONObject(JSONObjectUtils.parse(answer.body), confirmation);
      return JWK.parse(JSONObjectUtils.getJSONObject(holder, "jwk"));
    } catch (ParseException | RuntimeException e) {
      // Nimbus lets unchecked exceptions out for missing and some malformed keys.
      throw new FormatException("it has no usable key in " + confirmation);
    }
  }
}

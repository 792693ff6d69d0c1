package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jwt.JWT;
import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.GeneralException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenResponse;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.token.AccessToken;
import com.nimbusds.openid.connect.sdk.AuthenticationRequest;
import com.nimbusds.openid.connect.sdk.Nonce;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponse;
import com.nimbusds.openid.connect.sdk.OIDCTokenResponseParser;
import com.nimbusds.openid.connect.sdk.UserInfoRequest;
import com.nimbusds.openid.connect.sdk.UserInfoSuccessResponse;
import com.nimbusds.openid.connect.sdk.claims.ClaimsSet;
import com.nimbusds.openid.connect.sdk.claims.IDTokenClaimsSet;
import com.nimbusds.openid.connect.sdk.claims.UserInfo;
import com.nimbusds.openid.connect.sdk.op.OIDCProviderMetadata;
import com.nimbusds.openid.connect.sdk.validators.IDTokenValidator;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.net.URI;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Speaks OpenID Connect's code flow with PKCE. A login's state, nonce and verifier all derive from
 * one secret that its browser keeps, so any replica can finish it and strangers can store nothing.
 */
final class OidcProvider {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration METADATA_LIFETIME = Duration.ofMinutes(1);
  private static final int MAX_NAME_LENGTH = 64;

  /** Asymmetric ones alone: whoever has the client's secret is not the provider. */
  private static final Set<JWSAlgorithm> ALGORITHMS =
      Set.of(
          JWSAlgorithm.RS256,
          JWSAlgorithm.RS384,
          JWSAlgorithm.RS512,
          JWSAlgorithm.PS256,
          JWSAlgorithm.PS384,
          JWSAlgorithm.PS512,
          JWSAlgorithm.ES256,
          JWSAlgorithm.ES384,
          JWSAlgorithm.ES512);

  /** What the provider says of a person. The subject and the name are safe in a log. */
  record Identity(String subject, String name, OidcGroups groups) {}

  private record Discovered(OIDCProviderMetadata metadata, Instant at) {}

  private final OidcSettings settings;
  private final Clock clock;
  private volatile @Nullable Discovered discovered;

  OidcProvider(OidcSettings settings, Clock clock) {
    this.clock = clock;
    this.settings = settings;
  }

  static boolean isStateOf(String loginSecret, String state) {
    return MessageDigest.isEqual(
        state(loginSecret).getValue().getBytes(UTF_8), state.getBytes(UTF_8));
  }

  URI loginUrl(String loginSecret) throws IOException, GeneralException {
    return new AuthenticationRequest.Builder(
            ResponseType.CODE,
            settings.scope(),
            settings.client().getClientID(),
            settings.redirectUri())
        .endpointURI(https(discover().getAuthorizationEndpointURI()))
        .state(state(loginSecret))
        .nonce(nonce(loginSecret))
        .codeChallenge(verifier(loginSecret), CodeChallengeMethod.S256)
        .build()
        .toURI();
  }

  Identity redeem(String loginSecret, String code) throws IOException, GeneralException {
    OIDCProviderMetadata provider = discover();
    TokenRequest request =
        new TokenRequest.Builder(
                https(provider.getTokenEndpointURI()),
                settings.client(),
                new AuthorizationCodeGrant(
                    new AuthorizationCode(code), settings.redirectUri(), verifier(loginSecret)))
            .build();
    TokenResponse answer = OIDCTokenResponseParser.parse(send(request.toHTTPRequest()));
    if (!(answer instanceof OIDCTokenResponse tokens)) {
      throw new GeneralException(
          "it refused the code: " + answer.toErrorResponse().getErrorObject().getCode());
    }
    JWT idToken = tokens.getOIDCTokens().getIDToken();
    if (idToken == null) {
      throw new GeneralException("it sent no ID token");
    }
    IDTokenClaimsSet claims = verify(idToken, provider, nonce(loginSecret));
    return identity(
        claims,
        OidcGroups.areIn(claims, settings.groupsClaim())
                || provider.getUserInfoEndpointURI() == null
            ? claims
            : userInfo(provider, tokens.getOIDCTokens().getAccessToken(), claims));
  }

  /**
   * Okta, for one, keeps the groups and the name out of an ID token that comes with an access
   * token.
   */
  private UserInfo userInfo(
      OIDCProviderMetadata provider, AccessToken token, IDTokenClaimsSet claims)
      throws IOException, GeneralException {
    HTTPResponse response =
        send(new UserInfoRequest(https(provider.getUserInfoEndpointURI()), token).toHTTPRequest());
    if (response.getStatusCode() != HTTPResponse.SC_OK) {
      throw new GeneralException(
          "its ID token has no groups, and its UserInfo answers HTTP " + response.getStatusCode());
    }
    UserInfo info = UserInfoSuccessResponse.parse(response).getUserInfo();
    if (info == null) {
      throw new GeneralException("its UserInfo is a JWT; have it send plain JSON");
    } else if (!info.getSubject().equals(claims.getSubject())) {
      // OpenID Connect Core section 5.3.2.
      throw new GeneralException("its UserInfo is about another person than its ID token");
    }
    return info;
  }

  private IDTokenClaimsSet verify(JWT idToken, OIDCProviderMetadata provider, Nonce nonce)
      throws IOException, GeneralException {
    try {
      // Logins are rare, so the keys are fetched for each, and a withdrawn one is never used.
      JWKSet keys = JWKSet.parse(get(provider.getJWKSetURI()).getBodyAsJSONObject());
      return new IDTokenValidator(
              settings.issuer(),
              settings.client().getClientID(),
              new JWSVerificationKeySelector<>(ALGORITHMS, new ImmutableJWKSet<>(keys)),
              null)
          .validate(idToken, nonce);
    } catch (BadJOSEException | JOSEException | java.text.ParseException e) {
      throw new GeneralException("its ID token is not valid: " + e.getMessage(), e);
    }
  }

  private Identity identity(IDTokenClaimsSet claims, ClaimsSet withGroups) {
    String subject = claims.getSubject().getValue();
    String name =
        Printable.of(
            requireNonNullElse(
                claims.getStringClaim(settings.nameClaim()),
                requireNonNullElse(withGroups.getStringClaim(settings.nameClaim()), subject)));
    return new Identity(
        Printable.of(subject),
        name.substring(
            0,
            name.offsetByCodePoints(
                0, Math.min(MAX_NAME_LENGTH, name.codePointCount(0, name.length())))),
        OidcGroups.in(withGroups, settings.groupsClaim()));
  }

  /**
   * Asks only when needed, so that the server starts and issues tokens while the provider is down.
   */
  private OIDCProviderMetadata discover() throws IOException, GeneralException {
    Discovered known = discovered;
    if (known != null && clock.instant().isBefore(known.at().plus(METADATA_LIFETIME))) {
      return known.metadata();
    }
    OIDCProviderMetadata provider =
        OIDCProviderMetadata.parse(
            get(URI.create(OIDCProviderMetadata.resolveURL(settings.issuer()).toString()))
                .getBodyAsJSONObject());
    if (!settings.issuer().equals(provider.getIssuer())) {
      throw new GeneralException("its metadata name another issuer, " + provider.getIssuer());
    }
    discovered = new Discovered(provider, clock.instant());
    return provider;
  }

  private HTTPResponse get(URI url) throws IOException, GeneralException {
    HTTPResponse response = send(new HTTPRequest(HTTPRequest.Method.GET, https(url)));
    response.ensureStatusCode(HTTPResponse.SC_OK);
    return response;
  }

  private HTTPResponse send(HTTPRequest request) throws IOException {
    request.setSSLSocketFactory(settings.trust());
    request.setFollowRedirects(false);
    request.setConnectTimeout((int) TIMEOUT.toMillis());
    request.setReadTimeout((int) TIMEOUT.toMillis());
    return request.send();
  }

  private static URI https(@Nullable URI endpoint) throws GeneralException {
    if (endpoint == null || !"https".equalsIgnoreCase(endpoint.getScheme())) {
      throw new GeneralException("one of its endpoints is missing, or is not https");
    }
    return endpoint;
  }

  private static State state(String loginSecret) {
    return new State(SecretCookie.derive("state", loginSecret));
  }

  private static Nonce nonce(String loginSecret) {
    return new Nonce(SecretCookie.derive("nonce", loginSecret));
  }

  private static CodeVerifier verifier(String loginSecret) {
    return new CodeVerifier(SecretCookie.derive("verifier", loginSecret));
  }
}

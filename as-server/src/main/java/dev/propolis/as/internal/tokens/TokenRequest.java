package dev.propolis.as.internal.tokens;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.http.Body;
import dev.propolis.as.internal.http.Json;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.offers.LastingSession;
import dev.propolis.as.internal.policy.AcceptedTees;
import dev.propolis.as.internal.policy.PolicySize;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.KeyClaim;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import org.springframework.http.MediaType;

/**
 * A token request that is well-formed, and whose key claim holds.
 *
 * @param scope empty if the client asks for all that it may have
 * @param claimedKey the key that the client has shown that it holds, which gets a grant
 * @param boundTo what the token is to be bound to; empty for a fresh symmetric key
 */
record TokenRequest(
    ClientLogin login,
    Optional<String> audience,
    Optional<List<Rule>> scope,
    Optional<VerifyingKey> claimedKey,
    Optional<ConfirmationKey> boundTo,
    Optional<String> cnonce,
    boolean opaque,
    Optional<LastingSession> session,
    Optional<AcceptedTees> sealing) {

  static final String PROFILE = "mqtt_tls";
  static final String CLIENT_CREDENTIALS = "client_credentials";

  /** Reads a request. Unknown parameters are ignored (RFC 6749 section 3.2). */
  static TokenRequest read(ClientLogin login, Body body, Optional<ConfirmationKey> tlsCertificate) {
    boolean isForm = body.hasType(MediaType.APPLICATION_FORM_URLENCODED);
    Members parameters = body.parameters();
    if (!parameters
        .optionalText("grant_type")
        .orElse(CLIENT_CREDENTIALS)
        .equals(CLIENT_CREDENTIALS)) {
      throw Refusal.badRequest(
          "unsupported_grant_type", "The only grant type is " + CLIENT_CREDENTIALS + ".");
    }
    // An empty value asks which profile to use (RFC 9200 section 5.8.1).
    String profile = parameters.optionalText("ace_profile").orElse("");
    if (!profile.isEmpty() && !profile.equals(PROFILE)) {
      throw Refusal.badRequest("incompatible_ace_profiles", "The only profile is " + PROFILE + ".");
    }
    Optional<VerifyingKey> requestedKey =
        objectIn(parameters, "req_cnf", isForm).map(TokenRequest::requestedKey);
    Optional<VerifyingKey> claimedKey =
        parameters
            .optionalText("propolis_key_claim")
            .map(claim -> claimedKey(claim, login.getName()));
    // RFC 9201 section 3.1: the server must verify that the client holds the key.
    if (requestedKey.isPresent()
        && !requestedKey.equals(claimedKey)
        && !(login instanceof ClientLogin.ByKey byKey && byKey.key().equals(requestedKey.get()))) {
      throw Refusal.invalidRequest(
          "A req_cnf needs a propolis_key_claim for the same key, unless that key signs the client assertion.");
    }
    // A client that names a key can prove one in MQTT, whatever its HTTP library has presented.
    Optional<ConfirmationKey> boundTo =
        requestedKey.isEmpty() && claimedKey.isEmpty()
            ? tlsCertificate
            : requestedKey.map(ConfirmationKey.Asymmetric::new);
    return new TokenRequest(
        login,
        parameters.optionalText("audience"),
        parameters.optionalText("scope").map(TokenRequest::scope),
        claimedKey,
        boundTo,
        parameters.optionalText("cnonce").map(TokenRequest::checkCnonce),
        isOpaque(parameters.optionalText("propolis_token_format").orElse("jwt")),
        objectIn(parameters, "propolis_session", isForm)
            .map(session -> LastingSession.read(session, login.getName())),
        parameters.optionalText("propolis_sealing").map(TokenRequest::acceptedTees));
  }

  String client() {
    return login.getName();
  }

  private static Optional<Members> objectIn(Members parameters, String name, boolean isForm) {
    return isForm
        ? parameters.optionalText(name).map(text -> Json.parse(text, "The " + name))
        : parameters.optionalObject(name);
  }

  private static String checkCnonce(String text) {
    if (text.length() > PolicySize.MAX_CNONCE_LENGTH || !text.matches("[A-Za-z0-9_-]+")) {
      throw Refusal.invalidRequest(
          "The cnonce must be 1 to "
              + PolicySize.MAX_CNONCE_LENGTH
              + " characters of base64url without padding.");
    }
    return text;
  }

  private static AcceptedTees acceptedTees(String word) {
    return switch (word) {
      case "any" -> AcceptedTees.ANY;
      case "production" -> AcceptedTees.PRODUCTION;
      case "none" -> AcceptedTees.NONE;
      default ->
          throw Refusal.invalidRequest("The propolis_sealing must be any, production or none.");
    };
  }

  private static boolean isOpaque(String format) {
    return switch (format) {
      case "jwt" -> false;
      case "opaque" -> true;
      default -> throw Refusal.invalidRequest("The propolis_token_format must be jwt or opaque.");
    };
  }

  private static VerifyingKey requestedKey(Members confirmation) {
    Optional<Members> jwk = confirmation.optionalObject("jwk");
    // RFC 7800 section 3.1: a confirmation holds one key.
    if (jwk.isPresent() && confirmation.size() == 1) {
      try {
        return Jwks.toVerifyingKey(JWK.parse(jwk.get().toJson()));
      } catch (ParseException | FormatException | RuntimeException e) {
        // Reported below. Nimbus lets unchecked exceptions out for some malformed keys.
      }
    }
    throw Refusal.badRequest(
        "unsupported_pop_key", "The req_cnf must hold only a jwk, with an Ed25519 public key.");
  }

  private static VerifyingKey claimedKey(String claim, String client) {
    return Refusal.unlessMalformed(
        "The propolis_key_claim is refused",
        () -> KeyClaim.verify(Base64Url.decode(claim, "key claim"), client));
  }

  private static List<Rule> scope(String text) {
    try {
      return RequestedScope.parse(text);
    } catch (FormatException e) {
      throw Refusal.badRequest("invalid_scope", "The scope is refused: " + e.getMessage() + ".");
    }
  }
}

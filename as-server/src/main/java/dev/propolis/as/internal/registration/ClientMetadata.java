package dev.propolis.as.internal.registration;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.as.internal.credentials.ClientInformation;
import dev.propolis.as.internal.http.Members;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.FormatException;
import java.text.ParseException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/**
 * What counts in a registration request. All else is ignored (RFC 7591 section 2).
 *
 * @param key empty if the client wants a secret
 */
record ClientMetadata(String label, Optional<VerifyingKey> key) {
  private static final int MAX_PREFIX_LENGTH = 40;
  private static final int SUFFIX_BYTES = 8;

  static ClientMetadata read(Members request) {
    String label = request.optionalText("client_name").orElse("");
    return switch (request
        .optionalText("token_endpoint_auth_method")
        .orElse(ClientInformation.SECRET_METHOD)) {
      case ClientInformation.SECRET_METHOD -> new ClientMetadata(label, Optional.empty());
      case ClientInformation.KEY_METHOD -> new ClientMetadata(label, Optional.of(soleKey(request)));
      default ->
          throw invalid(
              "The token_endpoint_auth_method must be client_secret_basic or private_key_jwt.");
    };
  }

  /**
   * Returns a name that resembles the label and that the registrant cannot choose. A name fills
   * {@code ${{clientid}}}, so to choose it would be to choose a subtree.
   */
  String inventName() {
    String prefix = label.replaceAll("[^A-Za-z0-9._@-]+", "-").replaceFirst("^[._@-]+", "");
    return (prefix.isEmpty()
            ? "client"
            : prefix.substring(0, Math.min(prefix.length(), MAX_PREFIX_LENGTH)))
        + "-"
        + HexFormat.of().formatHex(Entropy.bytes(SUFFIX_BYTES));
  }

  /** A {@code jwks_uri} is never fetched: it would let a stranger aim this server's requests. */
  private static VerifyingKey soleKey(Members request) {
    try {
      // Nimbus drops keys of types that it does not know, and so would not count them.
      List<Members> keys = request.optionalObject("jwks").orElse(Members.none()).objects("keys");
      if (keys.size() == 1) {
        return Jwks.toVerifyingKey(JWK.parse(keys.get(0).toJson()));
      }
    } catch (ParseException | FormatException | RuntimeException e) {
      // Reported below. Nimbus lets unchecked exceptions out for some malformed keys.
    }
    throw invalid("For private_key_jwt the jwks must hold one key, an Ed25519 public key.");
  }

  private static Refusal invalid(String description) {
    return Refusal.badRequest("invalid_client_metadata", description);
  }
}

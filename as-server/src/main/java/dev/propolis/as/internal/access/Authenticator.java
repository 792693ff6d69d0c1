package dev.propolis.as.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;

/** Finds out who sent an Authorization header. */
@FunctionalInterface
interface Authenticator {
  /** Returns the caller's name, if the header proves it. */
  Optional<String> authenticate(String header);

  /** Accepts the one token (RFC 6750 section 2.1), as the caller {@code name}. */
  static Authenticator bearer(String name, SecretHash token) {
    return header -> credentials(header, "Bearer ").filter(token::matches).map(accepted -> name);
  }

  /** Accepts HTTP Basic with a form-encoded name and secret (RFC 6749 section 2.3.1). */
  static Authenticator basic(Function<String, Optional<SecretHash>> secrets) {
    return header -> credentials(header, "Basic ").flatMap(encoded -> checkBasic(encoded, secrets));
  }

  private static Optional<String> checkBasic(
      String encoded, Function<String, Optional<SecretHash>> secrets) {
    String name;
    String secret;
    try {
      String[] pair = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
      if (pair.length != 2) {
        return Optional.empty();
      }
      name = Names.check(URLDecoder.decode(pair[0], UTF_8));
      secret = URLDecoder.decode(pair[1], UTF_8);
    } catch (IllegalArgumentException | FormatException e) {
      return Optional.empty();
    }
    return SecretHash.matches(secrets.apply(name), secret) ? Optional.of(name) : Optional.empty();
  }

  /** Returns what follows the scheme, whose case does not matter (RFC 9110 section 11.1). */
  private static Optional<String> credentials(String header, String scheme) {
    return header.regionMatches(true, 0, scheme, 0, scheme.length())
        ? Optional.of(header.substring(scheme.length()).strip())
        : Optional.empty();
  }
}

package dev.propolis.as.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.FormatException;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpHeaders;

/** Reads the credentials in a request's Authorization header. */
final class AuthorizationHeader {
  /** A valid name, and a secret that is yet to be checked. */
  record Basic(String name, String secret) {
    @Override
    public String toString() {
      return "Basic[redacted]";
    }
  }

  private AuthorizationHeader() {}

  static boolean isAbsent(HttpServletRequest request) {
    return request.getHeader(HttpHeaders.AUTHORIZATION) == null;
  }

  /** Returns the token of RFC 6750 section 2.1. */
  static Optional<String> bearer(HttpServletRequest request) {
    return credentials(request, "Bearer ");
  }

  /** Reads HTTP Basic with a form-encoded name and secret (RFC 6749 section 2.3.1). */
  static Optional<Basic> basic(HttpServletRequest request) {
    return credentials(request, "Basic ").flatMap(AuthorizationHeader::decode);
  }

  private static Optional<Basic> decode(String encoded) {
    try {
      String[] pair = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
      return pair.length == 2
          ? Optional.of(
              new Basic(
                  Names.check(URLDecoder.decode(pair[0], UTF_8)),
                  URLDecoder.decode(pair[1], UTF_8)))
          : Optional.empty();
    } catch (IllegalArgumentException | FormatException e) {
      return Optional.empty();
    }
  }

  /** Returns what follows the scheme, whose case does not matter (RFC 9110 section 11.1). */
  private static Optional<String> credentials(HttpServletRequest request, String scheme) {
    List<String> headers = Collections.list(request.getHeaders(HttpHeaders.AUTHORIZATION));
    // Of two headers, a proxy might have gone by the other.
    return headers.size() == 1 && headers.get(0).regionMatches(true, 0, scheme, 0, scheme.length())
        ? Optional.of(headers.get(0).substring(scheme.length()).strip())
        : Optional.empty();
  }
}

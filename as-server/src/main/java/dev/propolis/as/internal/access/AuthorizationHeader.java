package dev.propolis.as.internal.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.policy.Names;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

  /**
   * Reads HTTP Basic with a form-encoded name and secret (RFC 6749 section 2.3.1), and as curl
   * sends it, with the name as it is. A plus gives both readings; the secret fits at most one.
   */
  static List<Basic> basic(HttpServletRequest request) {
    return credentials(request, "Basic ").map(AuthorizationHeader::decode).orElse(List.of());
  }

  private static List<Basic> decode(String encoded) {
    try {
      String pair = textOf(Base64.getDecoder().decode(encoded));
      // A name can have a colon, and a secret cannot.
      int colon = pair.lastIndexOf(':');
      if (colon < 0) {
        return List.of();
      }
      String name = pair.substring(0, colon);
      String secret = URLDecoder.decode(pair.substring(colon + 1), UTF_8);
      return Stream.of(URLDecoder.decode(name, UTF_8), name)
          .distinct()
          .filter(Names::isValid)
          .map(each -> new Basic(each, secret))
          .toList();
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }

  /** RFC 7617 appendix B.2: some clients, such as Python's Requests, send ISO 8859-1. */
  private static String textOf(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return new String(bytes, ISO_8859_1);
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

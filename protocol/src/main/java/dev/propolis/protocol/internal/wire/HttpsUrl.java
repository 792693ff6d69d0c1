package dev.propolis.protocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.util.Base64;

/** The address of an authorization server, which is only ever reached over TLS. */
public final class HttpsUrl {
  private final String base;

  private HttpsUrl(String base) {
    this.base = base;
  }

  public static HttpsUrl parse(String text) throws FormatException {
    try {
      URI uri = new URI(text);
      if ("https".equalsIgnoreCase(uri.getScheme())
          && uri.getHost() != null
          && uri.getUserInfo() == null
          && uri.getQuery() == null
          && uri.getFragment() == null) {
        return new HttpsUrl(text.endsWith("/") ? text.substring(0, text.length() - 1) : text);
      }
    } catch (URISyntaxException e) {
      // Reported below; the parser's message would quote any password in the text.
    }
    throw new FormatException("it must look like https://HOST[:PORT][/PATH]");
  }

  /** Returns the Authorization header for HTTP Basic as OAuth uses it (RFC 6749 section 2.3.1). */
  public static String basicAuthorization(String id, String secret) {
    String pair = URLEncoder.encode(id, UTF_8) + ":" + URLEncoder.encode(secret, UTF_8);
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  /** Returns the endpoint at {@code path}, which starts with a slash. */
  public URI endpoint(String path) {
    return URI.create(base + path);
  }

  @Override
  public String toString() {
    return base;
  }
}

package dev.propolis.proxy.internal.listener;

import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says which web pages may open a WebSocket. A browser lets any page try, and names it in the
 * Origin header.
 */
public final class Origins {

  private static final Pattern ORIGIN = Pattern.compile("[a-z][a-z0-9+.-]*://[^/?#@*\\s]+");

  private final Set<String> listed;
  private final boolean anyWithLogin;

  /**
   * Unless a list is given, a proxy that asks for a login takes any page, which has no secret of
   * its own.
   */
  public Origins(List<String> listed, boolean login) {
    this.listed = listed.stream().map(Origins::normalize).collect(Collectors.toSet());
    anyWithLogin = login && listed.isEmpty();
  }

  boolean allow(String origin, int port) {
    String given = origin.toLowerCase(Locale.ROOT);
    // Some libraries name the server itself. No page can come from there, since the proxy serves
    // none.
    boolean ours =
        Stream.of("localhost", "127.0.0.1", "[::1]")
            .anyMatch(
                host ->
                    given.equals("http://" + host + ":" + port)
                        || given.equals("https://" + host + ":" + port));
    return anyWithLogin || ours || listed.contains(given);
  }

  /** Returns an origin as a browser writes it. */
  private static String normalize(String text) {
    String origin =
        text.strip()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("/$", "")
            .replaceFirst("^(http://.*):80$", "$1")
            .replaceFirst("^(https://.*):443$", "$1");
    if (!ORIGIN.matcher(origin).matches()) {
      throw Failures.invalid(
          "the origin "
              + Printable.of(text)
              + " must be a scheme and a host, as in https://dashboard.example.org");
    }
    return origin;
  }
}

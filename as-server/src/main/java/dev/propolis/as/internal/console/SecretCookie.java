package dev.propolis.as.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.as.internal.secrets.IssuedSecret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.wire.Base64Url;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseCookie;

/** The console's cookies. The prefix keeps other hosts of the domain from setting them. */
enum SecretCookie {
  /** Before a login it names no session, and only ties the login form to its browser. */
  SESSION("__Host-propolis-session"),
  /** Ties a visit to the OIDC provider to the browser that began it. */
  OIDC("__Host-propolis-oidc");

  private final String cookieName;

  SecretCookie(String cookieName) {
    this.cookieName = cookieName;
  }

  /**
   * Returns a value for one purpose that reveals neither the cookie nor another purpose's value.
   */
  static String derive(String purpose, String cookie) {
    return Base64Url.encode(
        Sha256.of(("propolis console " + purpose + " " + cookie).getBytes(UTF_8)));
  }

  Optional<String> in(HttpServletRequest request) {
    return Stream.ofNullable(request.getCookies())
        .flatMap(Stream::of)
        .filter(cookie -> cookie.getName().equals(cookieName))
        .map(Cookie::getValue)
        .filter(value -> value.matches("[A-Za-z0-9_-]{43}"))
        .findFirst();
  }

  void set(HttpServletResponse response, IssuedSecret value) {
    send(response, ResponseCookie.from(cookieName, value.reveal()));
  }

  void set(HttpServletResponse response, IssuedSecret value, Duration lifetime) {
    send(response, ResponseCookie.from(cookieName, value.reveal()).maxAge(lifetime));
  }

  void clear(HttpServletResponse response) {
    send(response, ResponseCookie.from(cookieName, "").maxAge(0));
  }

  private static void send(
      HttpServletResponse response, ResponseCookie.ResponseCookieBuilder cookie) {
    // Strict would withhold it on the way back from the OIDC provider.
    response.addHeader(
        HttpHeaders.SET_COOKIE,
        cookie.path("/").secure(true).httpOnly(true).sameSite("Lax").build().toString());
  }
}

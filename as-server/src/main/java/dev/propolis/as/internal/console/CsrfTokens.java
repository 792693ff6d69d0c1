package dev.propolis.as.internal.console;

import dev.propolis.as.internal.secrets.IssuedSecret;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.csrf.CsrfTokenRepository;
import org.springframework.security.web.csrf.DefaultCsrfToken;

/**
 * Derives a form's token from the session's cookie, so that it needs no storage and fits no other.
 */
final class CsrfTokens implements CsrfTokenRepository {
  private static final String FRESH_COOKIE = CsrfTokens.class.getName();

  /** Gives a newcomer's browser the cookie that its login form will be tied to. */
  static void prepareLogin(HttpServletRequest request, HttpServletResponse response) {
    if (SecretCookie.SESSION.in(request).isEmpty()) {
      IssuedSecret cookie = IssuedSecret.generate();
      SecretCookie.SESSION.set(response, cookie);
      request.setAttribute(FRESH_COOKIE, cookie);
    }
  }

  @Override
  public @Nullable CsrfToken loadToken(HttpServletRequest request) {
    return SecretCookie.SESSION.in(request).map(CsrfTokens::tokenFor).orElse(null);
  }

  @Override
  public CsrfToken generateToken(HttpServletRequest request) {
    return tokenFor(
        (request.getAttribute(FRESH_COOKIE) instanceof IssuedSecret fresh
                ? fresh
                : IssuedSecret.generate())
            .reveal());
  }

  @Override
  public void saveToken(
      @Nullable CsrfToken token, HttpServletRequest request, HttpServletResponse response) {
    // The cookie is all there is to keep.
  }

  private static CsrfToken tokenFor(String cookie) {
    return new DefaultCsrfToken(
        "X-CSRF-TOKEN", Form.CSRF_FIELD, SecretCookie.derive("csrf", cookie));
  }
}

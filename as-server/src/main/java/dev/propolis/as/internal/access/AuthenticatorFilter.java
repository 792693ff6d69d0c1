package dev.propolis.as.internal.access;

import dev.propolis.as.internal.audit.RefusalAudit;
import dev.propolis.as.internal.http.RefusalHandler;
import dev.propolis.as.internal.limits.RateLimits;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.List;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/** Tells Spring Security who the caller is. The credentials themselves go no further. */
public final class AuthenticatorFilter extends OncePerRequestFilter {
  private final Authenticator authenticator;
  private final RefusalHandler failures;
  private final RateLimits limits;

  AuthenticatorFilter(Authenticator authenticator, RefusalHandler failures, RateLimits limits) {
    this.authenticator = authenticator;
    this.failures = failures;
    this.limits = limits;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    try {
      authenticator
          .authenticate(request)
          .ifPresentOrElse(caller -> admit(caller, request), () -> limits.chargeFailure(request));
    } catch (RuntimeException e) {
      // Not a 401, which would tell a good client that it has been revoked.
      failures.answer(e, response);
      return;
    }
    chain.doFilter(request, response);
  }

  /** Makes {@code caller} the one whom the rest of this request is for. */
  public static void admit(Principal caller, HttpServletRequest request) {
    RefusalAudit.noteCaller(request, caller);
    SecurityContext context = SecurityContextHolder.createEmptyContext();
    context.setAuthentication(
        UsernamePasswordAuthenticationToken.authenticated(caller, null, List.of()));
    SecurityContextHolder.setContext(context);
  }
}

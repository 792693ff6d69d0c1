package dev.propolis.as.internal.console;

import dev.propolis.as.internal.access.AuthenticatorFilter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.filter.OncePerRequestFilter;

/** Reads a request's form within its bounds, and tells Spring Security who has sent it. */
final class SessionFilter extends OncePerRequestFilter {
  private final Sessions sessions;

  SessionFilter(Sessions sessions) {
    this.sessions = sessions;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return request.getRequestURI().equals(StyleSheet.PATH) && request.getMethod().equals("GET");
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    try {
      // The form first: a sender who delays it must not outlast the end of the session.
      Form.read(request);
      SecretCookie.SESSION
          .in(request)
          .flatMap(sessions::resume)
          .ifPresent(person -> AuthenticatorFilter.admit(person, request));
    } catch (RuntimeException e) {
      Failures.pageFor(e).write(request, response);
      return;
    }
    chain.doFilter(request, response);
  }

  static Optional<Person> person() {
    Authentication caller = SecurityContextHolder.getContext().getAuthentication();
    return caller != null && caller.getPrincipal() instanceof Person person
        ? Optional.of(person)
        : Optional.empty();
  }
}

package dev.propolis.as.internal.audit;

import dev.propolis.as.internal.http.WatchedResponse;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerMapping;

/**
 * Logs each refused request. It leaves out the path and the description, in which a caller may have
 * put a secret by mistake.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class RefusalAudit extends OncePerRequestFilter {
  private static final String CALLER = RefusalAudit.class.getName() + ".caller";
  private static final String FAILED_LOGIN = RefusalAudit.class.getName() + ".failedLogin";
  private static final List<String> ROUTES =
      List.of(
          "/token",
          "/revoke",
          "/offers",
          "/register",
          "/secret",
          "/introspect",
          "/feed",
          "/time",
          "/query",
          "/queries",
          "/source",
          "/activity",
          "/refusals",
          "/admin",
          "/console");

  private record FailedLogin(Optional<String> client, String cause) {}

  private final AuditLog audit;

  RefusalAudit(AuditLog audit) {
    this.audit = audit;
  }

  /** Spring Security has forgotten the caller by the time that the answer gets here. */
  public static void noteCaller(HttpServletRequest request, Principal caller) {
    request.setAttribute(CALLER, caller.getName());
  }

  /** {@code client} must be a registered name, and {@code cause} the server's own label. */
  public static void noteFailedLogin(
      HttpServletRequest request, Optional<String> client, String cause) {
    request.setAttribute(FAILED_LOGIN, new FailedLogin(client, cause));
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    WatchedResponse watched = new WatchedResponse(response);
    chain.doFilter(request, watched);
    watched
        .error()
        .or(
            () ->
                Optional.of("access_denied")
                    .filter(unused -> response.getStatus() == HttpServletResponse.SC_FORBIDDEN))
        .ifPresent(error -> log(request, error));
  }

  /** Strangers have an event of their own, so that they cannot crowd out known callers' lines. */
  private void log(HttpServletRequest request, String error) {
    Map<String, String> members =
        new HashMap<>(Map.of("address", request.getRemoteAddr(), "route", routeOf(request)));
    if (request.getAttribute(CALLER) instanceof String caller) {
      members.put("actor", caller);
    }
    if (request.getAttribute(FAILED_LOGIN) instanceof FailedLogin login) {
      members.put("cause", login.cause());
      login.client().ifPresent(name -> members.put("client", name));
    }
    audit.refusal(
        members.containsKey("actor") ? "request_refused" : "caller_refused", error, members);
  }

  private static String routeOf(HttpServletRequest request) {
    if (request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE)
        instanceof String pattern) {
      return pattern;
    }
    String path = request.getRequestURI() + "/";
    return ROUTES.stream()
        .filter(route -> path.startsWith(route + "/"))
        .findFirst()
        .orElse("other");
  }
}

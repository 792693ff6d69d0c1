package dev.propolis.as.internal.access;

import dev.propolis.as.internal.credentials.ClientLogin;
import dev.propolis.as.internal.http.BodyFilter;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.RefusalHandler;
import dev.propolis.as.internal.http.Stateless;
import dev.propolis.as.internal.limits.RateLimits;
import dev.propolis.as.internal.policy.Authority;
import dev.propolis.as.internal.registration.Registrant;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.discovery.ServerProof;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.stream.ClientQueries;
import dev.propolis.protocol.internal.stream.SourceHistory;
import java.security.Principal;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.firewall.RequestRejectedHandler;

/**
 * Gives each role its own routes and its own authenticator, so that one role's credentials open
 * nothing on another's route. A route that is not named here is denied.
 */
@Configuration(proxyBeanMethods = false)
@EnableWebSecurity
public class AccessConfiguration {
  private static final String[] RULES = {"/admin/v1/clients/*/rules", "/admin/v1/roles/*/rules"};
  private static final String[] RULE = {"/admin/v1/clients/*/rules/*", "/admin/v1/roles/*/rules/*"};

  private final RefusalHandler failures;
  private final Callers callers;
  private final RateLimits limits;

  AccessConfiguration(RefusalHandler failures, Callers callers, RateLimits limits) {
    this.failures = failures;
    this.callers = callers;
    this.limits = limits;
  }

  @Bean
  @Order(1)
  SecurityFilterChain clientRoutes(HttpSecurity http) {
    return allow(
        ClientLogin.class,
        guard(
            http,
            callers::client,
            Refusal::invalidClient,
            "/token",
            "/revoke",
            "/query",
            SourceHistory.START_PATH,
            SourceHistory.STOP_PATH,
            SourceHistory.LIVE_PATH,
            ClientQueries.PATH,
            OfferRenewal.PATH,
            ReportedRefusal.CLIENT_PATH));
  }

  @Bean
  @Order(2)
  SecurityFilterChain secretRoute(HttpSecurity http) {
    return allow(
        ClientLogin.class,
        guard(http, callers::clientWithSecret, Refusal::invalidClient, "/secret"));
  }

  @Bean
  @Order(3)
  SecurityFilterChain brokerRoutes(HttpSecurity http) {
    return allow(
        Callers.BrokerLogin.class,
        guard(
            http,
            callers::broker,
            Refusal::invalidClient,
            "/time",
            "/feed",
            SeenToken.PATH,
            ActivityReport.PATH,
            "/queries/**",
            "/tee/**"));
  }

  /** RFC 9200 section 5.9.3 wants an empty 403 for a caller who is known and not entitled. */
  @Bean
  @Order(4)
  SecurityFilterChain introspectionRoute(HttpSecurity http) {
    return allow(
        Callers.BrokerLogin.class,
        guard(http, callers::brokerOrClient, Refusal::invalidClient, "/introspect")
            .exceptionHandling(
                errors ->
                    errors.accessDeniedHandler(
                        (request, response, cause) ->
                            response.setStatus(HttpStatus.FORBIDDEN.value()))));
  }

  @Bean
  @Order(5)
  SecurityFilterChain registrationRoute(HttpSecurity http) {
    return allow(
        Registrant.class,
        guard(http, callers::registrant, Refusal::invalidEnrolmentCode, "/register"));
  }

  @Bean
  @Order(6)
  SecurityFilterChain adminRoutes(HttpSecurity http) {
    return allow(
        Authority.Administrator.class,
        guard(http, callers::authority, Refusal::invalidAdminToken, "/admin/v1/**")
            .exceptionHandling(
                errors ->
                    errors.accessDeniedHandler(
                        (request, response, cause) ->
                            Refusal.forbidden("An owner can only add, list and remove rules.")
                                .writeTo(response)))
            .authorizeHttpRequests(
                routes ->
                    routes
                        .requestMatchers(HttpMethod.GET, RULES)
                        .access(callerIs(Authority.class))
                        .requestMatchers(HttpMethod.POST, RULES)
                        .access(callerIs(Authority.class))
                        .requestMatchers(HttpMethod.DELETE, RULE)
                        .access(callerIs(Authority.class))));
  }

  @Bean
  @Order(100)
  SecurityFilterChain otherRoutes(HttpSecurity http) {
    return Stateless.openOnly(
        http,
        "Nobody may use this route.",
        "/jwks",
        ServerProof.PATH,
        "/.well-known/oauth-authorization-server");
  }

  @Bean
  RequestRejectedHandler firewallRefusal() {
    return (request, response, rejection) ->
        Refusal.invalidRequest("The request's method, path or headers are not allowed.")
            .writeTo(response);
  }

  private HttpSecurity guard(
      HttpSecurity http,
      Authenticator authenticator,
      Supplier<Refusal> refusal,
      String... patterns) {
    return Stateless.routes(http, refusal)
        .securityMatcher(patterns)
        .addFilterBefore(
            new AuthenticatorFilter(authenticator, failures, limits),
            AnonymousAuthenticationFilter.class)

        // Last, so that no stranger's body is buffered.
        .addFilterAfter(new BodyFilter(), AuthorizationFilter.class);
  }

  /** Gives one kind of caller all of the chain's routes that have no rule yet. */
  private static SecurityFilterChain allow(Class<? extends Principal> kind, HttpSecurity http) {
    return http.authorizeHttpRequests(routes -> routes.anyRequest().access(callerIs(kind))).build();
  }

  private static AuthorizationManager<RequestAuthorizationContext> callerIs(
      Class<? extends Principal> kind) {
    return (caller, request) -> {
      Authentication known = caller.get();
      return new AuthorizationDecision(known != null && kind.isInstance(known.getPrincipal()));
    };
  }
}

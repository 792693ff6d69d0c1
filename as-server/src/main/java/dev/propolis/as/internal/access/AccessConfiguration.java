package dev.propolis.as.internal.access;

import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.BodyFilter;
import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.http.RefusalHandler;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.settings.Settings;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.firewall.RequestRejectedHandler;

/**
 * Gives each role its own routes and its own authenticator, so that one role's credentials are
 * never even looked up on another's route. A route that is not named here is denied.
 */
@Configuration(proxyBeanMethods = false)
@EnableWebSecurity
class AccessConfiguration {
  private final RefusalHandler failures;

  AccessConfiguration(RefusalHandler failures) {
    this.failures = failures;
  }

  @Bean
  @Order(1)
  SecurityFilterChain clientRoutes(HttpSecurity http, ClientStore clients) {
    return guard(
        http, Authenticator.basic(clients::secretUnlessRevoked), Refusal::invalidClient, "/token");
  }

  @Bean
  @Order(2)
  SecurityFilterChain brokerRoutes(HttpSecurity http, BrokerStore brokers) {
    return guard(
        http, Authenticator.basic(brokers::secret), Refusal::invalidClient, "/time", "/feed");
  }

  @Bean
  @Order(3)
  SecurityFilterChain adminRoutes(HttpSecurity http, Settings settings) {
    return guard(
        http,
        Authenticator.bearer("admin", settings.adminToken()),
        Refusal::invalidAdminToken,
        "/admin/v1/**");
  }

  @Bean
  @Order(4)
  SecurityFilterChain otherRoutes(HttpSecurity http) {
    return stateless(
            http,
            () -> Refusal.of(HttpStatus.FORBIDDEN, "access_denied", "Nobody may use this route."))
        .authorizeHttpRequests(
            routes ->
                routes
                    .requestMatchers(
                        HttpMethod.GET, "/jwks", "/.well-known/oauth-authorization-server")
                    .permitAll()
                    .anyRequest()
                    .denyAll())
        .build();
  }

  @Bean
  RequestRejectedHandler firewallRefusal() {
    return (request, response, rejection) ->
        Refusal.invalidRequest("The request's method, path or headers are not allowed.")
            .writeTo(response);
  }

  private SecurityFilterChain guard(
      HttpSecurity http,
      Authenticator authenticator,
      Supplier<Refusal> refusal,
      String... patterns) {
    return stateless(http, refusal)
        .securityMatcher(patterns)
        .addFilterBefore(
            new AuthenticatorFilter(authenticator, failures), AnonymousAuthenticationFilter.class)
        .authorizeHttpRequests(routes -> routes.anyRequest().authenticated())
        // Last, so that no stranger's body is buffered.
        .addFilterAfter(new BodyFilter(), AuthorizationFilter.class)
        .build();
  }

  /** Keeps Spring Security's default headers, {@code Cache-Control: no-store} among them. */
  private static HttpSecurity stateless(HttpSecurity http, Supplier<Refusal> refusal) {
    // There are no cookies or sessions for a forged request to ride on.
    return http.csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .requestCache(AbstractHttpConfigurer::disable)
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .exceptionHandling(
            errors ->
                errors.authenticationEntryPoint(
                    (request, response, cause) -> refusal.get().writeTo(response)));
  }
}

package dev.propolis.as.internal.console;

import dev.propolis.as.internal.http.Refusal;
import dev.propolis.as.internal.settings.Settings;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Predicate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import org.springframework.security.web.csrf.CsrfException;
import org.springframework.security.web.csrf.CsrfFilter;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter;

/** Says who may open which page. One that is not named here is for administrators. */
@Configuration(proxyBeanMethods = false)
@WhenConsoleIsOn
class ConsoleConfiguration {
  private static final String CONTENT_POLICY =
      "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
  private static final String[] FOR_ANYONE = {
    LoginPages.LOGIN, StyleSheet.PATH, OidcPages.START, OidcPages.CALLBACK
  };
  private static final String[] FOR_OWNERS_TOO = {
    "/console",
    "/console/",
    "/console/rules",
    "/console/rules/remove",
    "/console/account/**",
    "/console/logout"
  };

  @Bean
  ConsoleSettings consoleSettings(Environment environment, Settings server) {
    return ConsoleSettings.read(environment, server.issuer());
  }

  @Bean
  @Order(0)
  SecurityFilterChain consoleRoutes(HttpSecurity http, Sessions sessions, LateForms lateForms) {
    return http.securityMatcher("/console/**")
        .addFilterBefore(new SessionFilter(sessions), CsrfFilter.class)
        .csrf(csrf -> csrf.csrfTokenRepository(new CsrfTokens()))
        // Nothing is kept in a servlet session, which would tie a browser to one replica.
        .sessionManagement(AbstractHttpConfigurer::disable)
        .requestCache(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .headers(
            headers ->
                headers
                    .contentSecurityPolicy(policy -> policy.policyDirectives(CONTENT_POLICY))
                    .referrerPolicy(
                        referrer ->
                            referrer.policy(ReferrerPolicyHeaderWriter.ReferrerPolicy.NO_REFERRER)))
        .exceptionHandling(
            errors ->
                errors
                    .authenticationEntryPoint(
                        (request, response, cause) -> toLogin(request, response, lateForms))
                    .accessDeniedHandler(
                        (request, response, cause) ->
                            Failures.pageFor(
                                    Refusal.forbidden(
                                        cause instanceof CsrfException
                                            ? "The form did not come from this console, or is from an earlier login. Nothing was changed."
                                            : "A resource owner can only add, list and remove rules."))
                                .write(request, response)))
        .authorizeHttpRequests(
            routes ->
                routes
                    .requestMatchers(FOR_ANYONE)
                    .permitAll()
                    .requestMatchers(FOR_OWNERS_TOO)
                    .access(personWho(person -> true))
                    .anyRequest()
                    .access(personWho(Person::isAdministrator)))
        .build();
  }

  /** A POST that gets here has had its token checked, so it is from a page of this console. */
  private static void toLogin(
      HttpServletRequest request, HttpServletResponse response, LateForms lateForms) {
    if (request.getMethod().equals("POST")) {
      SecretCookie.SESSION
          .in(request)
          .ifPresent(
              cookie -> Form.of(request).toKeep().ifPresent(form -> lateForms.keep(cookie, form)));
    }
    new Redirect(LoginPages.LOGIN).write(response);
  }

  private static AuthorizationManager<RequestAuthorizationContext> personWho(
      Predicate<Person> test) {
    return (caller, request) ->
        new AuthorizationDecision(SessionFilter.person().filter(test).isPresent());
  }
}

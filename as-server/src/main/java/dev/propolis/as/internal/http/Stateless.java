package dev.propolis.as.internal.http;

import java.util.function.Supplier;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;

/** What all routes but the console's have in common. */
public final class Stateless {
  private Stateless() {}

  /** Keeps Spring Security's default headers, {@code Cache-Control: no-store} among them. */
  public static HttpSecurity routes(HttpSecurity http, Supplier<Refusal> refusal) {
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

  /** Lets anyone GET these paths, and refuses all else with {@code refusal}. */
  public static SecurityFilterChain openOnly(HttpSecurity http, String refusal, String... paths) {
    return routes(http, () -> Refusal.forbidden(refusal))
        .authorizeHttpRequests(
            routes ->
                routes.requestMatchers(HttpMethod.GET, paths).permitAll().anyRequest().denyAll())
        .build();
  }
}

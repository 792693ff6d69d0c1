package dev.propolis.client.internal.server;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A client's name at the authorization server, and its way of proving it. */
public interface Account {
  String name();

  /** Adds the proof to a request's parameters, or returns it as an Authorization header. */
  Optional<String> authenticate(AuthorizationServer server, Map<String, Object> parameters);

  /** Takes up what another process has saved since. Returns whether there was anything. */
  default boolean reload() {
    return false;
  }

  /** Hears, with each token, how long the secret will still work. It never throws. */
  default void onSecretExpiry(AuthorizationServer server, Duration left, Duration tokenLifetime) {}
}

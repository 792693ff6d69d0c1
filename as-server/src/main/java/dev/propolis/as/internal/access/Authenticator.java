package dev.propolis.as.internal.access;

import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Optional;

/** Finds out who sent a request. */
@FunctionalInterface
interface Authenticator {
  /** Returns the caller, if the request proves who that is. */
  Optional<? extends Principal> authenticate(HttpServletRequest request);
}

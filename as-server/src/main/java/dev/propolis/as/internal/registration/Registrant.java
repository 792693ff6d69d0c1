package dev.propolis.as.internal.registration;

import dev.propolis.as.internal.secrets.SecretHash;
import java.security.Principal;
import java.util.Optional;

/**
 * Someone who may register a client.
 *
 * @param code empty if registration is open
 */
public record Registrant(Optional<SecretHash> code) implements Principal {
  @Override
  public String getName() {
    return "a registrant";
  }
}

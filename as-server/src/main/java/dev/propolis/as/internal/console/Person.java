package dev.propolis.as.internal.console;

import dev.propolis.as.internal.policy.Authority;
import java.security.Principal;
import java.util.List;

/**
 * Whoever has logged in.
 *
 * @param otherOwners the resource owners that the person can act as instead
 */
record Person(Session session, Authority authority, List<String> otherOwners) implements Principal {
  public boolean isAdministrator() {
    return authority instanceof Authority.Administrator;
  }

  /** Returns the actor for the audit log. */
  @Override
  public String getName() {
    return session.person() + session.owner().map(owner -> " for the owner " + owner).orElse("");
  }
}

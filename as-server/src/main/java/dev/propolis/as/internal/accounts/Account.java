package dev.propolis.as.internal.accounts;

import java.util.Optional;

/**
 * A person with a password.
 *
 * @param owner the resource owner that the person acts as; empty for an administrator
 */
public record Account(String name, Optional<String> owner, String passwordHash) {
  @Override
  public String toString() {
    return "Account[" + name + "]";
  }
}

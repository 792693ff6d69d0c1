package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.policy.Rule;
import java.util.List;

/** A registered client, with its allow rules in the order in which they were given. */
public record Client(String name, boolean revoked, List<Rule> rules) {
  public Client {
    rules = List.copyOf(rules);
  }
}

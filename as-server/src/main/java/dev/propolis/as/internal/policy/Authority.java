package dev.propolis.as.internal.policy;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.security.Principal;
import java.util.List;
import java.util.Optional;

/** Who is calling the admin API. */
public sealed interface Authority extends Principal {
  /** Whether every topic of the filter is this caller's to make rules for. */
  boolean governs(TopicFilter filter);

  /** Returns the name of a resource owner; the administrator has none. */
  Optional<String> ownerName();

  /** The holder of the admin token. */
  record Administrator() implements Authority {
    @Override
    public boolean governs(TopicFilter filter) {
      return true;
    }

    @Override
    public Optional<String> ownerName() {
      return Optional.empty();
    }

    @Override
    public String getName() {
      return "the administrator";
    }
  }

  /** Someone who manages the rules for some topics, and nothing else. */
  record ResourceOwner(String name, List<TopicFilter> subtrees, SecretHash token)
      implements Authority {
    @Override
    public boolean governs(TopicFilter filter) {
      return subtrees.stream().anyMatch(subtree -> subtree.covers(filter));
    }

    @Override
    public Optional<String> ownerName() {
      return Optional.of(name);
    }

    @Override
    public String getName() {
      return "the owner " + name;
    }
  }
}

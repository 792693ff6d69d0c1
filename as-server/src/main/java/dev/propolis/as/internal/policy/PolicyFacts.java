package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.ClientApi.ClientState;
import dev.propolis.adminapi.internal.Subject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A whole policy, stored or wanted.
 *
 * @param clients in the order of their names
 */
record PolicyFacts(SortedMap<String, ClientState> clients, Set<Fact> facts) {
  static <T extends Fact> Stream<T> only(Class<T> kind, Collection<Fact> facts) {
    return facts.stream().filter(kind::isInstance).map(kind::cast);
  }

  /** Returns the facts that {@code other} lacks. */
  List<Fact> beyond(PolicyFacts other) {
    return facts.stream().filter(fact -> !other.facts.contains(fact)).toList();
  }

  /** Returns the facts about each client, role and group. */
  Map<Subject, List<Fact>> bySubject() {
    return facts.stream()
        .filter(fact -> fact.concerns().isPresent())
        .collect(Collectors.groupingBy(fact -> fact.concerns().orElseThrow()));
  }

  /**
   * Whether it is about a client that is revoked or retired here, which nothing can give or take a
   * right.
   */
  boolean isMoot(Fact fact) {
    return fact.concerns()
        .filter(subject -> subject.kind() == Subject.Kind.CLIENT && hasEnded(subject.name()))
        .isPresent();
  }

  boolean hasEnded(String client) {
    ClientState state = clients.get(client);
    return state == ClientState.REVOKED || state == ClientState.RETIRED;
  }
}

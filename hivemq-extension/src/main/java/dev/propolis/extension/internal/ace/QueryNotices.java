package dev.propolis.extension.internal.ace;

import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.stream.QueryNotice;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Tells the connections that have asked for it when the queries that concern them change. A client
 * then asks the AS, and need not poll it.
 */
public final class QueryNotices {
  private final Map<String, Map<ClientGuard, Told>> byPrincipal = new ConcurrentHashMap<>();
  private volatile List<Query> queries = List.of();

  /** A query, by its manifest's hash. Its output topic is empty until the AS has given it. */
  public record Query(String hash, Set<String> sources, String outputTopic) {}

  private static final class Told {
    volatile boolean shared;
    // The connection's thread alone uses it.
    QueryNotice last = QueryNotice.NONE;
  }

  /** One thread calls this, as often as it likes. */
  public void update(List<Query> all) {
    if (!all.equals(queries)) {
      queries = all;
      byPrincipal.values().forEach(guards -> guards.forEach(this::tellSoon));
    }
  }

  /** Call it on the connection's thread. */
  void add(ClientGuard guard) {
    Told told = new Told();
    byPrincipal.compute(
        guard.principal(),
        (principal, known) -> {
          Map<ClientGuard, Told> guards = known == null ? new ConcurrentHashMap<>(2) : known;
          // Those beyond the first few have been marked by each other.
          guards.entrySet().stream()
              .filter(
                  other ->
                      !other.getKey().connection.clientId().equals(guard.connection.clientId()))
              .limit(4)
              .forEach(
                  other -> {
                    told.shared = true;
                    other.getValue().shared = true;
                    tellSoon(other.getKey(), other.getValue());
                  });
          guards.put(guard, told);
          return guards;
        });
    tell(guard, told);
  }

  void onNewToken(ClientGuard guard) {
    Told told = byPrincipal.getOrDefault(guard.principal(), Map.of()).get(guard);
    if (told != null) {
      tellSoon(guard, told);
    }
  }

  void forget(ClientGuard guard) {
    byPrincipal.computeIfPresent(
        guard.principal(),
        (principal, guards) -> {
          guards.remove(guard);
          return guards.isEmpty() ? null : guards;
        });
  }

  private void tellSoon(ClientGuard guard, Told told) {
    guard.connection.execute(() -> tell(guard, told));
  }

  private void tell(ClientGuard guard, Told told) {
    Set<String> sources = hashesOf(query -> query.sources.contains(guard.principal()));
    QueryNotice notice =
        new QueryNotice(
            sources,
            hashesOf(
                query ->
                    !query.outputTopic.isEmpty()
                        && guard.policy().allows(Action.SUBSCRIBE, query.outputTopic)),
            told.shared && !sources.isEmpty());
    if (!notice.equals(told.last) && guard.connection.isOpen()) {
      told.last = notice;
      guard.connection.send(List.of(Map.entry(QueryNotice.TOPIC, notice.toByteArray())), () -> {});
    }
  }

  private Set<String> hashesOf(Predicate<Query> concerns) {
    return queries.stream().filter(concerns).map(Query::hash).collect(Collectors.toSet());
  }
}

package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.BrokerWord;
import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.LiveConnection;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.http.Slice;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;

/** Who is connected, by the word of the brokers that are reporting. */
@Service
public final class LiveConnections {
  private final ConnectionStore store;
  private final BrokerStore brokers;
  private final Clock clock;

  LiveConnections(ConnectionStore store, BrokerStore brokers, Clock clock) {
    this.store = store;
    this.brokers = brokers;
    this.clock = clock;
  }

  /** {@code after} and {@code limit} are a request's parameters. */
  public ConnectionPage page(Choice choice, String after, String limit) {
    Optional<Cursor> cursor = Cursor.parse(after);
    List<BrokerWord> words =
        words().stream().filter(word -> choice.takesBroker(word.broker())).toList();
    List<String> reporting = reporting(words);
    Slice<Cursor.Placed<LiveConnection>> page =
        Slice.fetch(
            limit,
            count ->
                reporting.isEmpty() ? List.of() : store.page(choice, reporting, cursor, count));
    int total =
        choice.client().isEmpty()
            ? words.stream().mapToInt(BrokerWord::listed).sum()
            : (int)
                store
                    .brokersOf(List.of(choice.client()))
                    .getOrDefault(choice.client(), List.of())
                    .stream()
                    .filter(reporting::contains)
                    .count();
    return new ConnectionPage(Cursor.Placed.itemsOf(page), total, words, Cursor.Placed.endOf(page));
  }

  /** Returns what each registered broker has last said. */
  public List<BrokerWord> words() {
    Map<String, ConnectionStore.Standing> standings = store.standings(clock.instant());
    return brokers.audiences().stream()
        .map(
            audience ->
                Optional.ofNullable(standings.get(audience))
                    .map(ConnectionStore.Standing::word)
                    .orElseGet(() -> new BrokerWord(audience, false, Optional.empty(), 0, 0)))
        .toList();
  }

  /** Returns those of the clients that are connected, given the {@link #words}. */
  public Set<String> connectedAmong(List<String> clients, List<BrokerWord> words) {
    List<String> reporting = reporting(words);
    return clients.isEmpty()
        ? Set.of()
        : store.brokersOf(clients).entrySet().stream()
            .filter(each -> each.getValue().stream().anyMatch(reporting::contains))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
  }

  private static List<String> reporting(List<BrokerWord> words) {
    return words.stream().filter(BrokerWord::reporting).map(BrokerWord::broker).toList();
  }
}

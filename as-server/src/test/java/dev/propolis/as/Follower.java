package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.Api.Login;
import dev.propolis.as.Api.RegisteredBroker;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows the feed as a broker does, and checks the order of each page. */
final class Follower {
  final Map<String, ClientAuthorization> clients = new HashMap<>();
  final Set<String> revokedTokens = new HashSet<>();
  TopicSettings topics;
  long revision;
  int pages;

  private final Api api;
  private final Login broker;

  Follower(Api api, RegisteredBroker broker) {
    this.api = api;
    this.broker = broker.login();
  }

  FeedPage next(int wait) throws FormatException {
    FeedPage page = api.feed(broker, revision, wait);
    assertThat(page.clients().stream().map(ClientAuthorization::revision).toList())
        .isSorted()
        .doesNotHaveDuplicates()
        .allMatch(each -> each > revision && each <= page.revision());
    page.clients().forEach(authorization -> clients.put(authorization.client(), authorization));
    page.tokens().forEach(token -> revokedTokens.add(token.id()));
    topics = page.topics().orElse(topics);
    revision = page.revision();
    pages++;
    return page;
  }

  Follower catchUp() throws FormatException {
    boolean more = true;
    while (more) {
      more = next(0).more();
    }
    return this;
  }

  /** Returns the client's rules, in the words that {@link PolicyApi#rule} takes. */
  List<String> rulesOf(String client) {
    return PolicyApi.words(clients.get(client).policyAt(Instant.EPOCH));
  }
}

package dev.propolis.protocol.internal.feed;

import java.util.List;
import java.util.Optional;

/**
 * Changes, in the order of their revisions. Each entry replaces what was known of its subject.
 *
 * @param revision the page holds every change up to this one; it is the next request's {@code
 *     after}
 * @param more whether later changes were left for the next page
 * @param topics absent if they have not changed
 */
public record FeedPage(
    long revision,
    boolean more,
    List<ClientAuthorization> clients,
    List<RevokedToken> tokens,
    Optional<TopicSettings> topics) {
  public FeedPage {
    clients = List.copyOf(clients);
    tokens = List.copyOf(tokens);
  }
}

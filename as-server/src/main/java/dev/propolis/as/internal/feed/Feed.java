package dev.propolis.as.internal.feed;

import dev.propolis.as.internal.policy.Client;
import dev.propolis.as.internal.policy.ClientStore;
import dev.propolis.as.internal.policy.Evaluator;
import dev.propolis.as.internal.policy.PolicySize;
import dev.propolis.as.internal.policy.TopicSettingsStore;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.as.internal.tokens.RevokedTokenStore;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Reads the changes after a revision, as far as they concern one broker.
 *
 * <p>There is no log of changes. Each client, revoked token and the topic settings bear the
 * revision of their latest change. What changes again while a broker is paging moves to a later
 * page, so nothing is skipped.
 */
@Service
record Feed(
    ClientStore clients,
    Evaluator evaluator,
    RevokedTokenStore revoked,
    TopicSettingsStore topics,
    Ledger ledger) {
  private static final int MAX_ENTRIES = 200;

  /** A page takes no further client once its rules come to this many characters. */
  private static final int FULL_PAGE = 256 * 1024;

  /** Under the ledger a page holds no half of a change, and nothing that a crash could undo. */
  FeedPage page(String audience, long after) {
    return ledger.commit(
        now -> {
          long latest = ledger.revision();
          // Such a reader has followed what a restore has undone, and must start again.
          boolean isAhead = after > latest || ledger.hasSkipped(after);
          return read(audience, isAhead ? 0 : after, latest, now);
        });
  }

  private FeedPage read(String audience, long after, long latest, Instant now) {
    List<RevokedTokenStore.Entry> tokens = revoked.after(after, audience, MAX_ENTRIES);
    long tokensEnd = tokens.size() == MAX_ENTRIES ? tokens.get(MAX_ENTRIES - 1).revision() : latest;
    List<ClientAuthorization> authorizations = new ArrayList<>();
    long end = addAuthorizations(authorizations, audience, after, tokensEnd, now);
    return new FeedPage(
        end,
        end < latest,
        authorizations,
        tokens.stream()
            .filter(entry -> entry.revision() <= end)
            .map(RevokedTokenStore.Entry::token)
            .toList(),
        after == 0 || topics.revision() > after ? Optional.of(topics.current()) : Optional.empty());
  }

  /** Adds the clients that changed up to {@code end}, and returns the revision that it got to. */
  private long addAuthorizations(
      List<ClientAuthorization> page, String audience, long after, long end, Instant now) {
    int size = 0;
    for (Client client : clients.changedAfter(after, audience, MAX_ENTRIES)) {
      if (client.revision() > end) {
        break;
      }
      ClientAuthorization authorization = evaluator.authorization(client, now);
      page.add(authorization);
      size += sizeOf(authorization);
      if (page.size() == MAX_ENTRIES || size >= FULL_PAGE) {
        return client.revision();
      }
    }
    return end;
  }

  private static int sizeOf(ClientAuthorization authorization) {
    return Stream.concat(
            authorization.allowed().stream().map(ClientAuthorization.Right::rule),
            authorization.denied().stream())
        .mapToInt(PolicySize::inFeed)
        .sum();
  }
}

package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.policy.Names;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The RFC leaves the Client Identifier unbound, which would let one client take another's session.
 */
public final class ClientIds {
  private final boolean bound;
  private final Feed feed;
  private final Consumer<TokenClaims> seen;
  // A token can reach the broker before the feed has told of its subject.
  private final Set<String> aheadOfFeed = ConcurrentHashMap.newKeySet();

  /** {@code seen} is told of each token that comes with an identifier of its own. */
  public ClientIds(boolean bound, Feed feed, Consumer<TokenClaims> seen) {
    this.bound = bound;
    this.feed = feed;
    this.seen = seen;
  }

  void requireOwner(TokenClaims token, String clientId) throws RefusedException {
    if (bound && !Names.ownsClientId(token.subject(), clientId)) {
      throw RefusedException.notAuthorized(
          RefusalReason.FOREIGN_CLIENT_ID,
          "the Client Identifier must be the token's subject, alone or followed by ':' and a suffix");
    }
    seen.accept(token);
    if (!feed.state().knows(token.subject())) {
      aheadOfFeed.add(token.subject());
    }
  }

  /** Returns why a client without a token cannot have this identifier, or null. */
  @Nullable Refusal refuseTokenless(String clientId) {
    String name = Names.principalOf(clientId);
    return feed.state().knows(name) || aheadOfFeed.contains(name)
        ? Refusal.notAuthorized(
            RefusalReason.FOREIGN_CLIENT_ID,
            "the Client Identifier belongs to a client of the AS, and needs its token")
        : null;
  }
}

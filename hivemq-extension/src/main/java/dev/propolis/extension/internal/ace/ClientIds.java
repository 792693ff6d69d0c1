package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The RFC leaves the Client Identifier unbound, which would let one client take another's session.
 */
public final class ClientIds {
  private static final int ASSIGNED_BYTES = 12;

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

  /**
   * Returns an identifier for a client that has sent none. It is one of the principal's like any
   * other, so nobody else can take its session, and a revocation removes that.
   */
  static String assign(TokenClaims token) {
    return Names.inClientId(token.subject())
        + ":"
        + Base64Url.encode(Entropy.bytes(ASSIGNED_BYTES));
  }

  void requireOwner(TokenClaims token, String clientId) throws RefusedException {
    if (bound && !Names.ownsClientId(token.subject(), clientId)) {
      throw RefusedException.notAuthorized(
          RefusalReason.FOREIGN_CLIENT_ID,
          "the Client Identifier must be empty, or the token's subject (percent-encoded), alone or followed by ':' and a suffix");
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

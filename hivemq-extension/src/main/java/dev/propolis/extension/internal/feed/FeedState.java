package dev.propolis.extension.internal.feed;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.RevokedToken;
import dev.propolis.protocol.internal.feed.Standing;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.Protection;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All that the feed has said up to one revision. It never changes. */
public final class FeedState {
  public static final FeedState EMPTY =
      new FeedState(0, Map.of(), Map.of(), new TopicSettings(List.of(), List.of()));

  static final Refusal CLIENT_REVOKED =
      Refusal.notAuthorized(RefusalReason.CLIENT_REVOKED, "the client is revoked");
  private static final Refusal TOKEN_REVOKED =
      Refusal.notAuthorized(RefusalReason.TOKEN_REVOKED, "the token is revoked");

  private final long revision;
  private final Map<String, Standing> clients;
  private final Map<String, RevokedToken> tokens;
  private final TopicSettings topics;

  private FeedState(
      long revision,
      Map<String, Standing> clients,
      Map<String, RevokedToken> tokens,
      TopicSettings topics) {
    this.revision = revision;
    this.clients = clients;
    this.tokens = tokens;
    this.topics = topics;
  }

  /** Returns the state after {@code page}, without the revoked tokens that have expired anyway. */
  public FeedState with(FeedPage page, Instant now) {
    Map<String, Standing> newClients = page.clients().isEmpty() ? clients : new HashMap<>(clients);
    for (Standing standing : page.clients()) {
      // Revocation is final, even if the AS is restored from a backup that predates it.
      if (!isRevoked(standing.client())) {
        newClients.put(standing.client(), standing);
      }
    }
    Map<String, RevokedToken> newTokens = new HashMap<>(tokens);
    page.tokens().forEach(token -> newTokens.put(token.id(), token));
    newTokens.values().removeIf(token -> !now.isBefore(token.expiresAt()));
    return new FeedState(page.revision(), newClients, newTokens, page.topics().orElse(topics));
  }

  /** Returns the one page that leads from {@link #EMPTY} to this state. */
  FeedPage asPage() {
    return new FeedPage(
        revision,
        false,
        List.copyOf(clients.values()),
        List.copyOf(tokens.values()),
        Optional.of(topics));
  }

  public long revision() {
    return revision;
  }

  public List<Protection> protections() {
    return topics.protections();
  }

  /** Whether a client of this name was ever registered. */
  public boolean knows(String principal) {
    return clients.containsKey(principal);
  }

  public boolean isRevoked(String principal) {
    Standing standing = clients.get(principal);
    return standing != null && standing.revoked();
  }

  boolean keepsRetained(String topic) {
    return topics.keepRetained().stream().anyMatch(filter -> filter.matches(topic));
  }

  /** Returns why the token is dead before its time, or null. */
  public @Nullable Refusal refuse(TokenClaims token) {
    if (isRevoked(token.subject())) {
      return CLIENT_REVOKED;
    }
    return isTokenRevoked(token.subject(), token.id(), token.revision()) ? TOKEN_REVOKED : null;
  }

  public boolean isTokenRevoked(String principal, String tokenId, long tokenRevision) {
    Standing standing = clients.get(principal);
    return tokens.containsKey(tokenId)
        || (standing != null && tokenRevision < standing.tokensFrom());
  }

  /** Returns the client's standing, if that is newer than a token and so narrows it. */
  public Optional<Standing> standingAfter(String principal, long tokenRevision) {
    return Optional.ofNullable(clients.get(principal))
        .filter(standing -> standing.revision() > tokenRevision);
  }
}

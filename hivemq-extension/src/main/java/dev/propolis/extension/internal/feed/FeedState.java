package dev.propolis.extension.internal.feed;

import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.RevokedToken;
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
      new FeedState(
          0,
          Map.of(),
          Map.of(),
          new TopicSettings(List.of(), List.of(), List.of()),
          RetentionUpgrade.UNKNOWN);

  private static final Refusal CLIENT_REVOKED =
      Refusal.notAuthorized(RefusalReason.CLIENT_REVOKED, "the client is revoked");
  private static final Refusal CLIENT_RETIRED =
      Refusal.notAuthorized(RefusalReason.CLIENT_REVOKED, "the client is retired");
  private static final Refusal TOKEN_REVOKED =
      Refusal.notAuthorized(RefusalReason.TOKEN_REVOKED, "the token is revoked");

  private final long revision;
  private final Map<String, ClientAuthorization> clients;
  private final Map<String, RevokedToken> tokens;
  private final TopicSettings topics;
  private final RetentionUpgrade upgrade;

  private FeedState(
      long revision,
      Map<String, ClientAuthorization> clients,
      Map<String, RevokedToken> tokens,
      TopicSettings topics,
      RetentionUpgrade upgrade) {
    this.revision = revision;
    this.clients = clients;
    this.tokens = tokens;
    this.topics = topics;
    this.upgrade = upgrade;
  }

  /** Returns the state after {@code page}. */
  public FeedState with(FeedPage page, Instant now) {
    Map<String, ClientAuthorization> newClients =
        page.clients().isEmpty() ? clients : new HashMap<>(clients);
    page.clients().forEach(each -> newClients.merge(each.client(), each, FeedState::succeed));
    Map<String, RevokedToken> newTokens = tokens;
    if (!page.tokens().isEmpty() || !page.clients().isEmpty()) {
      newTokens = new HashMap<>(tokens);
      for (RevokedToken token : page.tokens()) {
        newTokens.put(token.id(), token);
      }
      newTokens.values().removeIf(token -> isNeedless(token, newClients));
    }
    // While the feed is read anew, the protections that are known stay in force for older tokens.
    long newRevision = page.more() ? Math.max(revision, page.revision()) : page.revision();
    return new FeedState(newRevision, newClients, newTokens, page.topics().orElse(topics), upgrade);
  }

  FeedState upgradedAt(RetentionUpgrade recorded) {
    return new FeedState(revision, clients, tokens, topics, recorded);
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

  /** Whether a client of this name has ever had a token for this broker. */
  public boolean knows(String principal) {
    return clients.containsKey(principal);
  }

  /** Whether the client's access has ended for good. That of a retired one has. */
  public boolean isRevoked(String principal) {
    ClientAuthorization authorization = clients.get(principal);
    return authorization != null && authorization.revoked();
  }

  /** Whether the client is revoked, and what it had sent with it. */
  boolean isDistrusted(String principal) {
    ClientAuthorization authorization = clients.get(principal);
    return authorization != null && isDistrusted(authorization);
  }

  /** Returns the refusal for a client that {@link #isRevoked}. */
  Refusal revocationOf(String principal) {
    return isDistrusted(principal) ? CLIENT_REVOKED : CLIENT_RETIRED;
  }

  TopicSettings topics() {
    return topics;
  }

  RetentionUpgrade upgrade() {
    return upgrade;
  }

  /** Returns why the token is dead before its time, or null. */
  public @Nullable Refusal refuse(TokenClaims token) {
    if (isRevoked(token.subject())) {
      return revocationOf(token.subject());
    }
    return isTokenRevoked(token.subject(), token.id(), token.revision()) ? TOKEN_REVOKED : null;
  }

  public boolean isTokenRevoked(String principal, String tokenId, long tokenRevision) {
    ClientAuthorization authorization = clients.get(principal);
    return tokens.containsKey(tokenId)
        || (authorization != null && tokenRevision < authorization.tokensFrom());
  }

  /**
   * As {@link #isTokenRevoked}, but what a client retained outlasts the tokens that its suspension
   * has ended.
   */
  boolean endsWhatItRetained(String principal, String tokenId, long tokenRevision) {
    ClientAuthorization authorization = clients.get(principal);
    return tokens.containsKey(tokenId)
        || (authorization != null && tokenRevision < authorization.retainedFrom());
  }

  /** Returns the client's authorization, if that is newer than a token and so narrows it. */
  public Optional<ClientAuthorization> authorizationAfter(String principal, long tokenRevision) {
    return authorizationOf(principal)
        .filter(authorization -> authorization.revision() > tokenRevision);
  }

  Optional<ClientAuthorization> authorizationOf(String principal) {
    return Optional.ofNullable(clients.get(principal));
  }

  /** No revocation of any kind is undone, even by an AS that is restored from an older backup. */
  private static ClientAuthorization succeed(ClientAuthorization known, ClientAuthorization next) {
    if (known.revoked() && !(known.retired() && next.revoked())) {
      return known;
    }
    return new ClientAuthorization(
        next.client(),
        next.revision(),
        next.revoked(),
        next.retired(),
        Math.max(known.tokensFrom(), next.tokensFrom()),
        Math.max(known.retainedFrom(), next.retainedFrom()),
        next.allowed(),
        next.denied());
  }

  /** Whether its client's authorization alone ends the token, and what it retained. */
  private static boolean isNeedless(RevokedToken token, Map<String, ClientAuthorization> clients) {
    return token
        .issue()
        .filter(
            issue -> {
              ClientAuthorization authorization = clients.get(issue.client());
              return authorization != null
                  && (isDistrusted(authorization)
                      || issue.revision() < authorization.retainedFrom());
            })
        .isPresent();
  }

  private static boolean isDistrusted(ClientAuthorization authorization) {
    return authorization.revoked() && !authorization.retired();
  }
}

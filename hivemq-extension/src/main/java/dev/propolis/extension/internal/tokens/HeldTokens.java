package dev.propolis.extension.internal.tokens;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tokens that a later connection can use without sending them (RFC 9431 sections 2.2.2 and 2.4.2).
 * It must still prove possession, and the token must still be live.
 */
public final class HeldTokens {
  // So that one principal's uploads cannot push out the others'.
  private static final int MAX_PER_PRINCIPAL = 64;
  private static final long MAX_RULES = 1_000_000;

  private final Cache<String, VerifiedToken> tokens;
  private final Map<String, Set<String>> namesByPrincipal = new HashMap<>();

  public HeldTokens(Clock clock) {
    tokens =
        Caffeine.newBuilder()
            .maximumWeight(MAX_RULES)
            .weigher((String name, VerifiedToken token) -> rulesIn(token.claims().policy()))
            .expireAfter(
                Expiry.writing(
                    (String name, VerifiedToken token) ->
                        Duration.between(clock.instant(), token.claims().expiresAt())))
            .build();
  }

  /** Keeps an uploaded token, in place of any other for the same key. */
  public synchronized void upload(VerifiedToken token) {
    keep("key " + token.claims().confirmation().id(), token);
    tokens.put("upload " + token.claims().subject(), token);
  }

  /** Keeps the token that a lasting session has proved. */
  public synchronized void keepFor(String clientId, VerifiedToken token) {
    keep("session " + clientId, token);
  }

  public Optional<VerifiedToken> byKeyId(String keyId) {
    return Optional.ofNullable(tokens.getIfPresent("key " + keyId));
  }

  /** Returns the newer of the session's token and its principal's last upload. */
  public Optional<VerifiedToken> byClientId(String clientId) {
    return Stream.of("session " + clientId, "upload " + Names.principalOf(clientId))
        .flatMap(name -> Stream.ofNullable(tokens.getIfPresent(name)))
        .max(Comparator.comparingLong(token -> token.claims().revision()));
  }

  private void keep(String name, VerifiedToken token) {
    Set<String> names =
        namesByPrincipal.computeIfAbsent(
            token.claims().subject(), principal -> new LinkedHashSet<>());
    names.remove(name);
    names.add(name);
    if (names.size() > MAX_PER_PRINCIPAL) {
      Iterator<String> oldestFirst = names.iterator();
      tokens.invalidate(oldestFirst.next());
      oldestFirst.remove();
    }
    tokens.put(name, token);
  }

  private static int rulesIn(Policy policy) {
    return 4 + policy.allowed().size() + policy.denied().size() + policy.protections().size();
  }
}

package dev.propolis.extension.internal.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.propolis.extension.internal.as.SigningKeys;
import dev.propolis.extension.internal.broker.Check;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.ServerHint;
import dev.propolis.protocol.internal.ace.TokenException;
import dev.propolis.protocol.internal.ace.TokenVerifier;
import dev.propolis.protocol.internal.ace.VerifiedToken;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a client presents into a token that is valid now, by signature or by introspection.
 */
public final class Tokens {
  public static final Refusal EXPIRED =
      Refusal.notAuthorized(RefusalReason.TOKEN_EXPIRED, "the token has expired");

  private final SigningKeys keys;
  private final Feed feed;
  private final Introspector introspector;

  private final TokenVerifier verifier;
  private final Clock clock;
  private volatile ExtensionConfig config;
  private volatile @Nullable Cnonces cnonces;

  public Tokens(
      ExtensionConfig config, SigningKeys keys, Feed feed, Introspector introspector, Clock clock) {
    this.config = config;
    this.keys = keys;
    this.feed = feed;
    this.introspector = introspector;
    this.clock = clock;
    cnonces = cnoncesFor(config);
    verifier =
        new TokenVerifier(config.issuer(), config.audience(), config.tokenKey(), keys::find, clock);
  }

  /** A new lifetime for nonces ends those that were issued before. */
  public void reconfigure(ExtensionConfig edited) {
    if (!Objects.equals(edited.cnonceLifetime(), config.cnonceLifetime())) {
      cnonces = cnoncesFor(edited);
    }
    config = edited;
  }

  private static @Nullable Cnonces cnoncesFor(ExtensionConfig config) {
    Duration lifetime = config.cnonceLifetime();
    return lifetime == null ? null : new Cnonces(lifetime, System::nanoTime);
  }

  /** Completes once there is all that a decision needs, from the disk or from the AS. */
  public CompletableFuture<Void> ready() {
    return CompletableFuture.allOf(keys.loaded(), feed.loaded());
  }

  public void requireReady() throws RefusedException {
    if (!keys.loaded().isDone() || !feed.loaded().isDone()) {
      throw new RefusedException(
          Refusal.Code.SERVER_UNAVAILABLE,
          RefusalReason.UNAVAILABLE,
          "the broker has not had the AS's signing keys and feed yet");
    }
  }

  /** Validates a token. Only an opaque one, or one under a new key, waits for the AS. */
  public CompletableFuture<VerifiedToken> verify(String token) throws RefusedException {
    requireReady();
    if (OpaqueToken.hasShape(token)) {
      return Check.after(
          introspector.lookUp(token),
          answer -> completedFuture(accept(() -> verifier.verifyIntrospected(answer))));
    }
    try {
      return completedFuture(verifyJwt(token));
    } catch (RefusedException e) {
      if (e.refusal().reason() != RefusalReason.TOKEN_UNKNOWN_KEY) {
        throw e;
      }
    }
    return Check.after(
        keys.refresh(),
        refreshed -> {
          if (!refreshed) {
            throw new RefusedException(
                Refusal.busy("the token's signing key is unknown, and the AS does not answer"));
          }
          return completedFuture(verifyJwt(token));
        });
  }

  /** Validates a JWT with the keys at hand. */
  public VerifiedToken verifyJwt(String token) throws RefusedException {
    return accept(() -> verifier.verify(token));
  }

  /** Checks that a token which was valid has not ended since. */
  public void requireLive(VerifiedToken token) throws RefusedException {
    RefusedException.raise(feed.state().refuse(token.claims()));
    if (!clock.instant().isBefore(token.claims().expiresAt())) {
      throw new RefusedException(EXPIRED);
    }
  }

  /** Whether each token request needs a nonce from {@link #hint}. */
  public boolean issuesCnonces() {
    return cnonces != null;
  }

  /** Returns where a client can get a token (RFC 9431 section 2.4.1). */
  public ServerHint hint() {
    return new ServerHint(
        config.issuer().replaceFirst("/?$", "/token"),
        Optional.of(config.audience()),
        Optional.ofNullable(cnonces).map(Cnonces::issue));
  }

  private interface Verification {
    VerifiedToken run() throws TokenException;
  }

  private VerifiedToken accept(Verification verification) throws RefusedException {
    VerifiedToken token;
    try {
      token = verification.run();
    } catch (TokenException e) {
      throw RefusedException.notAuthorized(e.reason(), e.getMessage());
    }
    requireLive(token);
    Cnonces demanded = cnonces;
    if (demanded != null && token.claims().cnonce().filter(demanded::isFresh).isEmpty()) {
      throw RefusedException.notAuthorized(
          RefusalReason.CNONCE_STALE, "the token has no fresh cnonce; ask for one with the hint's");
    }
    return token;
  }
}

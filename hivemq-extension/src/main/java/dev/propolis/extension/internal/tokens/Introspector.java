package dev.propolis.extension.internal.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.AsyncCacheLoader;
import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.propolis.extension.internal.broker.Check;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the AS about opaque tokens, and remembers its answers (RFC 9431 section 2.4.2). An answer
 * that is a minute old is asked for again in the background, and stands while the AS is down.
 */
public final class Introspector {
  private static final Duration ASK_AGAIN_AFTER = Duration.ofMinutes(1);
  private static final Duration LONGEST_TOKEN_LIFETIME = Duration.ofDays(1);
  private static final Duration REFUSAL_LIFETIME = Duration.ofSeconds(10);
  private static final long MAX_CACHED_CHARACTERS = 32 << 20;
  private static final int ENTRY_OVERHEAD = 256;
  // Anyone can make a token up, and must not be able to flood the AS through the broker.
  private static final int MAX_OPEN_REQUESTS = 16;

  /** Asks the AS. The answer is empty if the token is not this broker's to ask about. */
  public interface Source {
    CompletableFuture<Optional<String>> introspect(String token);
  }

  private record Answer(String json, @Nullable Refusal refusal, Duration lifetime) {
    static Answer of(String json) {
      try {
        boolean active = JsonMembers.parse(json, "introspection").flag("active");
        return new Answer(json, null, active ? LONGEST_TOKEN_LIFETIME : REFUSAL_LIFETIME);
      } catch (FormatException e) {
        return none("the AS's answer about the token is malformed");
      }
    }

    static Answer none(String cause) {
      return new Answer("", Refusal.busy(cause), Duration.ZERO);
    }
  }

  private final Source source;
  private final Semaphore openRequests = new Semaphore(MAX_OPEN_REQUESTS);
  private final AsyncLoadingCache<String, Answer> answers;

  public Introspector(Source source, LongSupplier nanoTime) {
    this.source = source;
    answers =
        Caffeine.newBuilder()
            .ticker(nanoTime::getAsLong)
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_CHARACTERS)
            .weigher((String token, Answer answer) -> answer.json().length() + ENTRY_OVERHEAD)
            .expireAfter(Expiry.writing((String token, Answer answer) -> answer.lifetime()))
            .refreshAfterWrite(ASK_AGAIN_AFTER)
            .buildAsync(
                new AsyncCacheLoader<String, Answer>() {
                  @Override
                  public CompletableFuture<Answer> asyncLoad(String token, Executor executor) {
                    return ask(token);
                  }

                  @Override
                  public CompletableFuture<Answer> asyncReload(
                      String token, Answer old, Executor executor) {
                    return ask(token)
                        .thenApply(answer -> answer.lifetime().isZero() ? old : answer);
                  }
                });
  }

  /** Returns the AS's answer, whose claims have yet to be checked. */
  CompletableFuture<String> lookUp(String token) {
    return Check.after(
        answers.get(token),
        answer -> {
          RefusedException.raise(answer.refusal());
          return completedFuture(answer.json());
        });
  }

  private CompletableFuture<Answer> ask(String token) {
    if (!openRequests.tryAcquire()) {
      return completedFuture(Answer.none("too many opaque tokens are being looked up; try again"));
    }
    return source
        .introspect(token)
        .whenComplete((answer, failure) -> openRequests.release())
        .thenApply(
            answer ->
                answer
                    .map(Answer::of)
                    .orElse(
                        new Answer(
                            "",
                            Refusal.notAuthorized(
                                RefusalReason.TOKEN_WRONG_AUDIENCE,
                                "the token is for another audience"),
                            REFUSAL_LIFETIME)))
        .exceptionally(failure -> Answer.none("the token is opaque, and the AS does not answer"));
  }
}

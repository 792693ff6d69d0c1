package dev.propolis.client.internal.e2e;

import dev.propolis.client.internal.credentials.OfferAuthority;
import dev.propolis.client.internal.support.Backoff;
import dev.propolis.client.internal.support.Threads;
import dev.propolis.protocol.internal.e2e.Offer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells the authorization server of a lasting session's latest offer, so that it renews no earlier
 * one. Thread-safe.
 */
@SuppressWarnings("ReferenceEquality") // Each offer is its own instance.
final class LatestOffer {
  // Each subscription makes an offer, and many must not use up the requests that the server allows
  // us.
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(1);

  private record Untold(Offer offer, OfferAuthority authority) {}

  private final Backoff backoff = new Backoff();
  private Instant issuedAt = Instant.MIN;
  private @Nullable Untold untold;
  private boolean busy;
  private boolean left;

  synchronized void tell(Offer offer, OfferAuthority authority) {
    if (offer.issuedAt().isAfter(issuedAt)) {
      issuedAt = offer.issuedAt();
      untold = new Untold(offer, authority);
      if (!busy) {
        next();
      }
    }
  }

  /** Gives the server a last moment to hear of it. It never fails. */
  synchronized CompletableFuture<?> leave() {
    left = true;
    return untold == null
        ? CompletableFuture.completedFuture(null)
        : send(untold).completeOnTimeout(PAUSE, TIME_TO_LEAVE.toMillis(), TimeUnit.MILLISECONDS);
  }

  private synchronized void next() {
    busy = untold != null;
    if (untold != null) {
      var unused =
          send(untold).thenAccept(pause -> Threads.after(pause).execute(this::nextUnlessLeft));
    }
  }

  private synchronized void nextUnlessLeft() {
    if (!left) {
      next();
    }
  }

  /** Gives the pause before the next request. */
  private CompletableFuture<Duration> send(Untold news) {
    return CompletableFuture.runAsync(
            () -> news.authority().renew(List.of(news.offer())), Threads.POOL)
        .handle((done, failure) -> onAnswer(news, failure == null));
  }

  private synchronized Duration onAnswer(Untold news, boolean heard) {
    if (!heard) {
      return backoff.next();
    }
    backoff.reset();
    if (untold == news) {
      untold = null;
    }
    return PAUSE;
  }
}

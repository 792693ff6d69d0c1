package dev.propolis.as.internal.feed;

import dev.propolis.as.internal.store.Database;
import dev.propolis.as.internal.store.Ledger;
import dev.propolis.protocol.internal.feed.FeedPage;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/**
 * Holds requests until the feed has news for them. One thread does all of it, so a change cannot
 * slip in between a request's reading and its waiting.
 */
@Component
final class Polls implements AutoCloseable {
  /** Each change costs a reading for each waiting request. One more makes the oldest return. */
  private static final int MAX_WAITING_PER_BROKER = 8;

  private static final Duration WATCH_PERIOD = Duration.ofMillis(100);

  private static final class Poll {
    final String audience;
    final long after;
    final CompletableFuture<FeedPage> answer = new CompletableFuture<>();

    Poll(String audience, long after) {
      this.audience = audience;
      this.after = after;
    }
  }

  private final Feed feed;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, task -> new Thread(task, "feed"), new ThreadPoolExecutor.DiscardPolicy());
  private final AtomicBoolean wakeIsQueued = new AtomicBoolean();

  /** The requests with their timers, oldest first. */
  private final Map<Poll, Future<?>> waiting = new LinkedHashMap<>();

  private final AtomicInteger waitingCount = new AtomicInteger();
  private boolean stopping;
  private long lastAnnouncement;

  @SuppressWarnings("FutureReturnValueIgnored")
  Polls(Feed feed, Ledger ledger, Database database, MeterRegistry meters) {
    this.feed = feed;
    meters.gauge("propolis.feed.waiting", waitingCount);
    if (database.isShared()) {
      thread.scheduleWithFixedDelay(
          () -> watch(ledger), 0, WATCH_PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }
    thread.setRemoveOnCancelPolicy(true);
    ledger.afterAnnouncements(this::wake);
  }

  CompletableFuture<FeedPage> next(String audience, long after, Duration patience) {
    Poll poll = new Poll(audience, after);
    thread.execute(() -> admit(poll, patience));
    return poll.answer;
  }

  /** A graceful stop waits for open requests, so these are answered first. */
  @EventListener(ContextClosedEvent.class)
  void release() {
    thread.execute(
        () -> {
          stopping = true;
          List.copyOf(waiting.keySet()).forEach(this::finish);
        });
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  private void admit(Poll poll, Duration patience) {
    if (stopping || patience.isZero()) {
      finish(poll);
      return;
    }
    waiting.put(
        poll, thread.schedule(() -> finish(poll), patience.toMillis(), TimeUnit.MILLISECONDS));
    waitingCount.set(waiting.size());
    answerIf(poll, Polls::hasNews);
    List<Poll> ofBroker =
        waiting.keySet().stream().filter(each -> each.audience.equals(poll.audience)).toList();
    if (ofBroker.size() > MAX_WAITING_PER_BROKER) {
      finish(ofBroker.get(0));
    }
  }

  /** Notices other replicas' changes. Unlike a notification, a reading cannot get lost. */
  private void watch(Ledger ledger) {
    if (waiting.isEmpty()) {
      return;
    }
    try {
      long latest = ledger.lastAnnouncement();
      if (latest != lastAnnouncement) {
        lastAnnouncement = latest;
        wake();
      }
    } catch (RuntimeException e) {
      // The brokers then ask again, perhaps at a replica that is better off.
      for (Poll poll : List.copyOf(waiting.keySet())) {
        poll.answer.completeExceptionally(e);
        forget(poll);
      }
    }
  }

  private void wake() {
    if (!wakeIsQueued.getAndSet(true)) {
      thread.execute(
          () -> {
            wakeIsQueued.set(false);
            List.copyOf(waiting.keySet()).forEach(poll -> answerIf(poll, Polls::hasNews));
          });
    }
  }

  private void finish(Poll poll) {
    answerIf(poll, page -> true);
  }

  private void answerIf(Poll poll, Predicate<FeedPage> isWorthSending) {
    try {
      FeedPage page = feed.page(poll.audience, poll.after);
      if (!isWorthSending.test(page)) {
        return;
      }
      poll.answer.complete(page);
    } catch (RuntimeException e) {
      poll.answer.completeExceptionally(e);
    }
    forget(poll);
  }

  private void forget(Poll poll) {
    Future<?> timer = waiting.remove(poll);
    waitingCount.set(waiting.size());
    if (timer != null) {
      timer.cancel(false);
    }
  }

  private static boolean hasNews(FeedPage page) {
    return !page.clients().isEmpty() || !page.tokens().isEmpty() || page.topics().isPresent();
  }
}

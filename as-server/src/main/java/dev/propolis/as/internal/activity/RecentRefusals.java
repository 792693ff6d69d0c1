package dev.propolis.as.internal.activity;

import dev.propolis.adminapi.internal.ActivityApi.RecentRefusal;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.as.internal.http.Slice;
import dev.propolis.as.internal.store.ActivityDatabase;
import dev.propolis.protocol.internal.wire.Causes;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/**
 * Lists refusals, and gathers the server's and the clients' own, so that a flood costs one write a
 * second.
 */
@Service
public final class RecentRefusals implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RecentRefusals.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final ActivityDatabase database;
  private final RefusalStore store;
  private final Clock clock;
  private final Object writing = new Object();
  private final WaitingRefusals waiting = new WaitingRefusals();
  private Instant latest = Instant.EPOCH;

  RecentRefusals(ActivityDatabase database, RefusalStore store, Clock clock) {
    this.database = database;
    this.store = store;
    this.clock = clock;
  }

  /** All but {@code choice} are a request's parameters. */
  public RefusalPage page(Choice choice, String source, String after, String limit) {
    Optional<RefusalSource> chosen = Labels.parse("source", source, RefusalSource.values());
    Optional<Cursor> cursor = Cursor.parse(after);
    write();
    Slice<Cursor.Placed<RecentRefusal>> page =
        Slice.fetch(limit, count -> store.page(choice, chosen, cursor, count, clock.instant()));
    return new RefusalPage(Cursor.Placed.itemsOf(page), Cursor.Placed.endOf(page));
  }

  synchronized void note(NotedRefusal refusal, Instant now) {
    if (waiting.isEmpty()) {
      CompletableFuture.delayedExecutor(PAUSE.toMillis(), TimeUnit.MILLISECONDS)
          .execute(this::write);
    }
    latest = now.isAfter(latest) ? now : latest;
    waiting.add(refusal);
  }

  @Override
  public void close() {
    write();
  }

  private void write() {
    synchronized (writing) {
      Collection<NotedRefusal> taken;
      Instant now;
      synchronized (this) {
        taken = waiting.take();
        now = latest;
      }
      try {
        taken.stream()
            .collect(Collectors.groupingBy(NotedRefusal::reporter))
            .forEach(
                (reporter, refusals) ->
                    database.writeFor(reporter, () -> store.add(reporter, refusals, now)));
      } catch (RuntimeException e) {
        LOG.warn("{} refusals are missing from the list: {}", taken.size(), Causes.describe(e));
      }
    }
  }
}

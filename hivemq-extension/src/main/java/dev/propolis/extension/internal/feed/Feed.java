package dev.propolis.extension.internal.feed;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link FeedState} up with the AS, and on disk. After an outage it goes on where it was.
 */
public final class Feed implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
  private static final Duration LONG_POLL = Duration.ofSeconds(20);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  // A burst of changes then arrives as one page, and is saved once.
  private static final Duration POLL_SPACING = Duration.ofMillis(50);

  /** Where pages come from. */
  public interface Source {
    CompletableFuture<String> fetchFeed(long after, Duration wait);
  }

  private final Source source;
  private final StateFile file;
  private final Clock clock;
  private final Thread follower = new Thread(this::followUntilClosed, "propolis-feed");
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private final List<Consumer<FeedPage>> listeners = new CopyOnWriteArrayList<>();
  private volatile FeedState state = FeedState.EMPTY;
  private boolean unsaved;
  private boolean failing;

  private Feed(Source source, StateFile file, Clock clock) {
    this.source = source;
    this.file = file;
    this.clock = clock;
  }

  public static Feed start(Source source, StateFile file, Clock clock) {
    Feed feed = new Feed(source, file, clock);
    feed.load();
    feed.follower.setDaemon(true);
    feed.follower.start();
    return feed;
  }

  public FeedState state() {
    return state;
  }

  /**
   * Completes once the state is whole, from the disk or from the AS. Until then it shows too
   * little.
   */
  public CompletableFuture<Void> loaded() {
    return loaded;
  }

  /** Has {@code listener} told, on the feed's thread, of each page that has changed the state. */
  public void onChange(Consumer<FeedPage> listener) {
    listeners.add(listener);
  }

  @Override
  public void close() {
    follower.interrupt();
  }

  private void load() {
    try {
      Optional<String> saved = file.read();
      if (saved.isPresent()) {
        state = state.with(FeedJson.parse(saved.get()), clock.instant());
        loaded.complete(null);
      }
    } catch (IOException | FormatException e) {
      LOG.warn(
          "Propolis ignores {}, and refuses clients until the AS has answered: {}",
          file.path(),
          Causes.describe(e));
    }
  }

  private void followUntilClosed() {
    try {
      while (true) {
        Thread.sleep((poll() ? POLL_SPACING : RETRY_DELAY).toMillis());
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean poll() throws InterruptedException {
    try {
      Duration wait = loaded.isDone() && !failing ? LONG_POLL : Duration.ZERO;
      take(FeedJson.parse(source.fetchFeed(state.revision(), wait).get()));
      if (failing) {
        LOG.info("Propolis follows the AS's feed again");
      }
      failing = false;
    } catch (ExecutionException | FormatException | IOException | RuntimeException e) {
      if (!failing) {
        LOG.warn(
            "Propolis cannot fetch and store the AS's feed, and keeps trying; revocations may wait: {}",
            Causes.describe(e));
      }
      failing = true;
    }
    return !failing;
  }

  private void take(FeedPage page) throws IOException {
    boolean changed =
        !page.clients().isEmpty() || !page.tokens().isEmpty() || page.topics().isPresent();
    // In force before it is saved, so that a full disk delays no revocation.
    state = state.with(page, clock.instant());
    if (changed) {
      unsaved = true;
      listeners.forEach(listener -> listener.accept(page));
    }
    if (page.more()) {
      return;
    }
    try {
      if (unsaved) {
        file.replace(FeedJson.write(state.asPage()));
        unsaved = false;
      }
    } finally {
      loaded.complete(null);
    }
  }
}

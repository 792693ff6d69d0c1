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
  private final StateFile upgradeFile;
  private final Clock clock;
  private final Thread follower = new Thread(this::followUntilClosed, "propolis-feed");
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private final List<Consumer<FeedPage>> listeners = new CopyOnWriteArrayList<>();
  private volatile FeedState state = FeedState.EMPTY;
  private long after;
  private boolean unsaved;
  private boolean upgradeUnsaved;
  private boolean failing;

  private Feed(Source source, StateFile file, Clock clock) {
    this.source = source;
    this.file = file;
    upgradeFile = new StateFile(file.path().resolveSibling("retention-upgrade.json"));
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
    // A record that replaces a lost one is later and has no filters, so it only ends more.
    state = state.upgradedAt(new RetentionUpgrade(clock.millis(), List.of()));
    file.load("and refuses clients until the AS has answered", this::restore);
    upgradeUnsaved = true;
    upgradeFile.load(
        "and ends what an earlier release retained under a token that has expired",
        text -> {
          state = state.upgradedAt(RetentionUpgrade.parse(text));
          upgradeUnsaved = false;
        });
    try {
      saveUpgrade();
    } catch (IOException e) {
      LOG.warn(
          "Propolis cannot write {}, and keeps trying: {}", upgradeFile.path(), Causes.describe(e));
    }
  }

  private void restore(String saved) throws FormatException {
    state = state.with(FeedJson.parse(saved), clock.instant());
    if (FeedJson.predatesLastingRetention(saved)) {
      // Its writer dropped what it did not know of the feed, so that is read from the start.
      state = state.upgradedAt(new RetentionUpgrade(clock.millis(), state.topics().keepRetained()));
    } else {
      after = state.revision();
    }
    loaded.complete(null);
  }

  private void saveUpgrade() throws IOException {
    if (upgradeUnsaved) {
      upgradeFile.replace(state.upgrade().write());
      upgradeUnsaved = false;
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
      take(FeedJson.parse(source.fetchFeed(after, wait).get()));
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
    after = page.revision();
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
      saveUpgrade();
    } finally {
      loaded.complete(null);
    }
  }
}

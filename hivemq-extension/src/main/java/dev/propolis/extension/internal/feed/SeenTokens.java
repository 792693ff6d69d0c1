package dev.propolis.extension.internal.feed;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.wire.Causes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows the AS one token of each client that has come here. The feed tells only of clients that the
 * AS remembers giving a token for this broker, and a restored backup has forgotten the latest.
 */
public final class SeenTokens {
  private static final Logger LOG = LoggerFactory.getLogger(SeenTokens.class);

  /** Where tokens are shown. */
  public interface Server {
    CompletableFuture<String> showTokens(String json);
  }

  private final Server server;
  private final StateFile file;
  private final Feed feed;

  private final Map<String, SeenToken> latest = new ConcurrentHashMap<>();
  private final Map<String, SeenToken> unshown = new ConcurrentHashMap<>();
  private final AtomicBoolean unsaved = new AtomicBoolean();
  private CompletableFuture<?> request = CompletableFuture.completedFuture(null);
  private volatile boolean showFails;

  public SeenTokens(Server server, StateFile file, Feed feed) {
    this.server = server;
    this.file = file;
    this.feed = feed;
    // A restored AS has the feed read from its start, and that page always has the topics.
    feed.onChange(page -> page.topics().ifPresent(topics -> unshown.putAll(latest)));
    file.load(
        "and lists clients anew as they connect",
        text -> SeenToken.parse(text).forEach(token -> latest.put(token.client(), token)));
    unshown.putAll(latest);
  }

  /** Takes note of a token that has been verified. */
  public void note(TokenClaims token) {
    SeenToken seen = new SeenToken(token.subject(), token.revision(), token.id());
    if (latest.put(seen.client(), seen) == null) {
      unshown.put(seen.client(), seen);
      unsaved.set(true);
    }
  }

  /**
   * Saves what is new, and starts a request with some of it. What fails is left for the next call.
   */
  public void flush() {
    if (request.isDone()) {
      show(takeDue());
    }
    if (unsaved.getAndSet(false) && !file.tryReplace(SeenToken.write(latest.values()))) {
      unsaved.set(true);
    }
  }

  private void show(List<SeenToken> batch) {
    if (batch.isEmpty()) {
      return;
    }
    request =
        server
            .showTokens(SeenToken.write(batch))
            .whenComplete(
                (answer, failure) -> {
                  if (failure != null) {
                    batch.forEach(token -> unshown.put(token.client(), token));
                    if (!showFails) {
                      LOG.warn(
                          "Propolis cannot tell the AS of its clients, and keeps trying: {}",
                          Causes.describe(failure));
                    }
                  }
                  showFails = failure != null;
                });
  }

  /**
   * A token waits until the feed has passed it. A restore that loses the token then also starts the
   * feed anew, and the token is shown again.
   */
  private List<SeenToken> takeDue() {
    long passed = feed.state().revision();
    List<SeenToken> due =
        unshown.values().stream()
            .filter(token -> token.revision() <= passed)
            .limit(SeenToken.MAX_PER_REQUEST)
            .toList();
    due.forEach(token -> unshown.remove(token.client()));
    return due;
  }
}

package dev.propolis.extension.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.feed.ClientAuthorization;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.feed.FeedPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private record Poll(long after, CompletableFuture<String> answer) {}

  private final BlockingQueue<Poll> polls = new LinkedBlockingQueue<>();
  @TempDir Path state;

  private Feed start(Path file) {
    return Feed.start(
        (after, wait) -> {
          Poll poll = new Poll(after, new CompletableFuture<>());
          polls.add(poll);
          return poll.answer();
        },
        new StateFile(file),
        Clock.systemUTC());
  }

  private CompletableFuture<String> pollAfter(long revision) throws InterruptedException {
    Poll poll = polls.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(poll.after()).isEqualTo(revision);
    return poll.answer();
  }

  private static String page(long revision, boolean more, String client, boolean revoked) {
    ClientAuthorization authorization =
        new ClientAuthorization(client, revision, revoked, false, 0, 0, List.of(), List.of());
    return FeedJson.write(
        new FeedPage(revision, more, List.of(authorization), List.of(), Optional.empty()));
  }

  @Test
  void halfOfTheFirstCopyIsNeitherUsedNorSaved() throws Exception {
    try (Feed feed = start(state.resolve("feed.json"))) {
      pollAfter(0).complete(page(1, true, "a", false));
      CompletableFuture<String> second = pollAfter(1);
      assertThat(feed.loaded()).isNotDone();
      assertThat(state.resolve("feed.json")).doesNotExist();

      second.complete(page(2, false, "b", true));
      assertThat(feed.loaded()).succeedsWithin(PATIENCE);
      var unused = pollAfter(2);
    }
    try (Feed restarted = start(state.resolve("feed.json"))) {
      assertThat(restarted.loaded()).isDone();
      assertThat(restarted.state().knows("a")).isTrue();
      assertThat(restarted.state().isRevoked("b")).isTrue();
    }
  }

  @Test
  void outageOrABadPageSkipsNothing() throws Exception {
    try (Feed feed = start(state.resolve("feed.json"))) {
      pollAfter(0).complete(page(5, false, "a", false));
      pollAfter(5).completeExceptionally(new IOException("down"));
      pollAfter(5).complete(page(6, false, "a", true).replace("revoked", "unknown"));
      pollAfter(5).complete(page(6, false, "a", true));

      var unused = pollAfter(6);
      assertThat(feed.state().isRevoked("a")).isTrue();
    }
  }

  @Test
  void revocationHoldsWhileTheDiskFailsAndIsSavedOnceItWorks() throws Exception {
    Path obstacle = Files.createFile(state.resolve("folder"));
    try (Feed feed = start(obstacle.resolve("feed.json"))) {
      pollAfter(0).complete(page(1, false, "a", true));
      CompletableFuture<String> next = pollAfter(1);
      assertThat(feed.state().isRevoked("a")).isTrue();

      Files.delete(obstacle);
      next.complete(FeedJson.write(new FeedPage(2, false, List.of(), List.of(), Optional.empty())));
      var unused = pollAfter(2);
      assertThat(obstacle.resolve("feed.json")).content().contains("\"revoked\":true");
    }
  }

  @Test
  void serverThatIsRestoredFromABackupUndoesNoRevocation() throws Exception {
    FeedState restored =
        FeedState.EMPTY
            .with(FeedJson.parse(page(9, false, "a", true)), Instant.EPOCH)
            .with(FeedJson.parse(page(3, false, "a", false)), Instant.EPOCH);

    assertThat(restored.isRevoked("a")).isTrue();
  }
}

package dev.propolis.extension.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.feed.FeedJson;
import dev.propolis.protocol.internal.feed.FeedPage;
import dev.propolis.protocol.internal.feed.SeenToken;
import dev.propolis.protocol.internal.feed.TopicSettings;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeenTokensTest {
  private final BlockingQueue<CompletableFuture<String>> polls = new LinkedBlockingQueue<>();
  private final List<String> requests = new ArrayList<>();
  private boolean serverIsDown;
  private CompletableFuture<String> poll;
  private Feed feed;
  private SeenTokens seen;

  @TempDir Path state;

  @BeforeEach
  void start() throws Exception {
    feed =
        Feed.start(
            (after, wait) -> {
              CompletableFuture<String> page = new CompletableFuture<>();
              polls.add(page);
              return page;
            },
            new StateFile(state.resolve("feed.json")),
            Clock.systemUTC());
    poll = polls.take();
    seen = open();
  }

  @AfterEach
  void stop() {
    feed.close();
  }

  @Test
  void tokenIsShownOnceTheFeedHasPassedItAndAgainWhenTheFeedStartsAnew() throws Exception {
    note("bed", 7);
    assertThat(shown()).isEmpty();

    answer(7, false);
    assertThat(shown()).containsExactly(new SeenToken("bed", 7, "id"));
    note("bed", 8);
    answer(9, false);
    assertThat(shown()).isEmpty();

    answer(20, true);
    assertThat(shown()).containsExactly(new SeenToken("bed", 8, "id"));
  }

  @Test
  void neitherAnOutageNorARestartLosesAClient() throws Exception {
    answer(9, false);
    for (int i = 0; i <= SeenToken.MAX_PER_REQUEST; i++) {
      note("bed" + i, 7);
    }
    serverIsDown = true;
    seen.flush();
    serverIsDown = false;
    assertThat(shown()).hasSize(SeenToken.MAX_PER_REQUEST + 1);
    assertThat(requests).hasSize(2);

    seen = open();
    assertThat(shown()).hasSize(SeenToken.MAX_PER_REQUEST + 1);
  }

  private SeenTokens open() {
    return new SeenTokens(
        json -> {
          requests.add(json);
          return serverIsDown
              ? CompletableFuture.failedFuture(new IOException("down"))
              : CompletableFuture.completedFuture("{}");
        },
        new StateFile(state.resolve("seen.json")),
        feed);
  }

  private void note(String client, long revision) {
    seen.note(
        new TokenClaims(
            "as",
            "edge",
            client,
            "id",
            Instant.EPOCH,
            Instant.EPOCH,
            new ConfirmationKey.Symmetric(Secret.generate()),
            new Policy(List.of(), List.of(), List.of()),
            revision,
            Optional.empty()));
  }

  private void answer(long revision, boolean fromTheStart) throws InterruptedException {
    poll.complete(
        FeedJson.write(
            new FeedPage(
                revision,
                false,
                List.of(),
                List.of(),
                fromTheStart
                    ? Optional.of(new TopicSettings(List.of(), List.of(), List.of()))
                    : Optional.empty())));
    poll = polls.take();
  }

  private List<SeenToken> shown() throws FormatException {
    requests.clear();
    seen.flush();
    seen.flush();
    List<SeenToken> tokens = new ArrayList<>();
    for (String request : requests) {
      tokens.addAll(SeenToken.parse(request));
    }
    return tokens;
  }
}

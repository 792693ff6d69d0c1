package dev.propolis.extension.internal.feed;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.policy.Policy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PredecessorsTest {
  @TempDir Path folder;

  /** What the broker finds at each look, before it finds nothing. */
  private final Queue<CompletableFuture<List<String>>> found = new ConcurrentLinkedQueue<>();

  private final AtomicInteger looks = new AtomicInteger();

  private Predecessors start() {
    return new Predecessors(
        principal -> {
          looks.incrementAndGet();
          return requireNonNullElse(found.poll(), completedFuture(List.of()));
        },
        new StateFile(folder.resolve("replaced.json")),
        new Decisions(new MetricRegistry(), Clock.systemUTC()));
  }

  private static TokenClaims token(long revision, long replacedAt) {
    return new TokenClaims(
        "as",
        "broker",
        "a",
        "t",
        Instant.EPOCH,
        Instant.EPOCH,
        new ConfirmationKey.Symmetric(Secret.generate()),
        new Policy(List.of(), List.of(), List.of()),
        revision,
        Optional.empty(),
        false,
        replacedAt);
  }

  @Test
  void newDeviceWaitsUntilNoSessionIsLeftAndOnlyOnce() throws Exception {
    CompletableFuture<List<String>> first = new CompletableFuture<>();
    found.addAll(List.of(first, completedFuture(List.of("a:written-back"))));
    Predecessors predecessors = start();
    assertThat(predecessors.removeBefore(token(5, 0))).isCompleted();

    CompletableFuture<Void> one = predecessors.removeBefore(token(11, 10));
    CompletableFuture<Void> other = predecessors.removeBefore(token(12, 10));
    assertThat(List.of(one, other)).noneMatch(CompletableFuture::isDone);
    first.complete(List.of("a", "a:written-back"));
    one.join();

    assertThat(start().removeBefore(token(13, 10))).isCompleted();
    assertThat(looks).hasValue(3);
    start().removeBefore(token(21, 20)).join();
    assertThat(looks).hasValue(4);
  }

  @Test
  void oldDeviceIsRefusedEvenBeforeTheFeedSaysSo() throws Exception {
    start().removeBefore(token(11, 10)).join();

    assertThatThrownBy(() -> start().removeBefore(token(9, 0)))
        .isInstanceOf(RefusedException.class);
  }

  @Test
  void failureToRemoveOrToRecordRefusesUntilItHasPassed() throws Exception {
    Predecessors predecessors = start();
    found.add(CompletableFuture.failedFuture(new IllegalStateException()));
    assertThatThrownBy(predecessors.removeBefore(token(11, 10))::join)
        .hasCauseInstanceOf(RefusedException.class);

    Path obstacle = Files.createDirectory(folder.resolve("replaced.json.new"));
    assertThatThrownBy(predecessors.removeBefore(token(11, 10))::join)
        .hasCauseInstanceOf(RefusedException.class);

    Files.delete(obstacle);
    predecessors.removeBefore(token(11, 10)).join();
  }
}

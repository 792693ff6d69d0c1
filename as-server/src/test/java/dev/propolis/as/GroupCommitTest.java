package dev.propolis.as;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.as.internal.store.GroupCommit;
import dev.propolis.as.internal.store.Ledger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupCommitTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Instant FAR_AHEAD = Instant.parse("2200-01-01T00:00:00Z");

  @Test
  void changesThatWaitShareACommitAndAFailureUndoesOnlyItsOwn(@TempDir Path folder)
      throws Exception {
    try (TestServer server = new TestServer(folder)) {
      GroupCommit commits = server.bean("groupCommit", GroupCommit.class);
      Ledger ledger = server.bean("ledger", Ledger.class);
      CompletableFuture<Boolean> entered = new CompletableFuture<>();
      CompletableFuture<Boolean> released = new CompletableFuture<>();
      List<Thread> runners = new ArrayList<>();
      Supplier<Long> step =
          () -> {
            runners.add(Thread.currentThread());
            return ledger.nextRevision(Instant.EPOCH);
          };
      new Thread(() -> commits.commit(() -> entered.complete(true) && released.join())).start();
      entered.join();

      FutureTask<Long> before = waiting(() -> commits.commit(step));
      FutureTask<Long> failing =
          waiting(
              () ->
                  commits.commit(
                      () -> {
                        ledger.nextRevision(FAR_AHEAD);
                        throw new IllegalArgumentException("its own");
                      }));
      FutureTask<Long> after = waiting(() -> commits.commit(step));
      released.complete(true);

      assertThat(failing)
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .havingCause()
          .withMessage("its own");
      assertThat(after.get()).isEqualTo(before.get() + 1).isEqualTo(ledger.revision());
      assertThat(runners).hasSize(2).containsOnly(runners.get(0));
    }
  }

  /** Returns once the call waits for its turn. */
  private static FutureTask<Long> waiting(Supplier<Long> call) throws InterruptedException {
    FutureTask<Long> task = new FutureTask<>(call::get);
    Thread thread = new Thread(task);
    thread.start();
    while (thread.isAlive() && thread.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
    return task;
  }
}

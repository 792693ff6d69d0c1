package dev.propolis.client.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class BurstExecutorTest {
  private final Queue<Runnable> threads = new ArrayDeque<>();
  private final List<String> done = new ArrayList<>();
  private boolean noThreadLeft;
  private final Executor executor =
      new BurstExecutor(
          work -> {
            if (noThreadLeft) {
              throw new RejectedExecutionException();
            }
            threads.add(work);
          });

  @Test
  void tasksThatComeTogetherShareAThread() {
    add("a", "b", "c");
    assertThat(threads).hasSize(1);
    threads.remove().run();
    assertThat(done).containsExactly("a", "b", "c");
  }

  @Test
  void taskThatBlocksHoldsUpNoEarlierOrLaterOne() {
    executor.execute(
        () -> {
          threads.remove().run();
          add("later");
          threads.remove().run();
          done.add("blocking");
        });
    add("earlier");
    threads.remove().run();
    assertThat(done).containsExactly("earlier", "later", "blocking");
  }

  @Test
  void taskThatThrowsLosesNoOther() {
    executor.execute(
        () -> {
          throw new IllegalStateException();
        });
    add("a");
    assertThatThrownBy(threads.remove()::run).isInstanceOf(IllegalStateException.class);
    threads.remove().run();
    assertThat(done).containsExactly("a");
  }

  @Test
  void interruptEndsWithItsTask() {
    executor.execute(() -> Thread.currentThread().interrupt());
    executor.execute(() -> done.add("interrupted: " + Thread.interrupted()));
    threads.remove().run();
    assertThat(done).containsExactly("interrupted: false");
  }

  @Test
  void goesOnOnceThereAreThreadsAgain() {
    noThreadLeft = true;
    assertThatThrownBy(() -> add("a")).isInstanceOf(RejectedExecutionException.class);
    noThreadLeft = false;
    add("b");
    threads.remove().run();
    assertThat(done).containsExactly("a", "b");
  }

  private void add(String... names) {
    for (String name : names) {
      executor.execute(() -> done.add(name));
    }
  }
}

package dev.propolis.proxy.internal.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeavingSourcesTest {
  private final List<Runnable> timers = new ArrayList<>();
  private final LeavingSources leaving = new LeavingSources(timers::add);

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void clientWaitsForAllOfItsOwnConnectionsAndForNoOthers(int firstToEnd) {
    List<Runnable> ends = List.of(leaving.add("bed"), leaving.add("bed"));
    assertThat(leaving.ended("desk")).isCompleted();

    ends.get(firstToEnd).run();
    CompletableFuture<Void> turn = leaving.ended("bed");
    assertThat(turn).isNotDone();

    ends.get(1 - firstToEnd).run();
    assertThat(turn).isCompleted();
  }

  @Test
  void connectionThatHangsHoldsItsClientOnlyForAWhile() {
    leaving.add("bed");
    CompletableFuture<Void> turn = leaving.ended("bed");
    assertThat(turn).isNotDone();

    timers.forEach(Runnable::run);
    assertThat(turn).isCompleted();
  }
}

package dev.propolis.proxy.internal.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeavingSourcesTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void clientWaitsForAllOfItsOwnConnectionsAndForNoOthers(int firstToEnd) {
    LeavingSources leaving = new LeavingSources();
    List<CompletableFuture<Void>> ends =
        List.of(new CompletableFuture<>(), new CompletableFuture<>());
    ends.forEach(end -> leaving.add("bed", end));
    assertThat(leaving.ended("desk")).isCompleted();

    ends.get(firstToEnd).complete(null);
    CompletableFuture<Void> turn = leaving.ended("bed");
    assertThat(turn).isNotDone();

    ends.get(1 - firstToEnd).complete(null);
    assertThat(turn).isCompleted();
  }
}

package dev.propolis.client.internal.incoming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AcknowledgementsTest {
  private final List<String> acknowledged = new ArrayList<>();
  private final List<Throwable> failures = new ArrayList<>();
  private final Acknowledgements acknowledgements =
      new Acknowledgements(failures::add, Duration.ofMinutes(1));

  private CompletableFuture<Void> handleSlowly(String name) {
    CompletableFuture<Void> work = new CompletableFuture<>();
    acknowledgements.handle(0, () -> acknowledgements.waitFor(work), () -> acknowledged.add(name));
    return work;
  }

  private void handleAtOnce(String name) {
    acknowledgements.handle(0, () -> {}, () -> acknowledged.add(name));
  }

  @Test
  void nothingIsAcknowledgedAheadOfUnfinishedWork() {
    handleAtOnce("quick");
    CompletableFuture<Void> first = handleSlowly("first");
    handleAtOnce("a duplicate of the first");
    handleSlowly("second").complete(null);
    assertThat(acknowledged).containsExactly("quick");

    first.complete(null);

    assertThat(acknowledged)
        .containsExactly("quick", "first", "a duplicate of the first", "second");
  }

  @Test
  void failedWorkLeavesItsMessageAndAllLaterOnesWithTheBroker() {
    CompletableFuture<Void> first = handleSlowly("first");
    handleAtOnce("second");
    first.completeExceptionally(new IOException());
    handleAtOnce("third");

    assertThat(acknowledged).isEmpty();
    assertThat(failures).isNotEmpty();
  }

  @Test
  void itIsTooLateOnceTheHandlerHasReturned() {
    handleAtOnce("first");

    assertThatThrownBy(() -> acknowledgements.waitFor(new CompletableFuture<>()))
        .hasMessageContaining("before it returns");
  }

  @Test
  void closingWaitsForTheRunningHandlersAcknowledgementAndStartsNoOther() {
    List<CompletableFuture<?>> closed = new ArrayList<>();
    acknowledgements.handle(
        0,
        () ->
            closed.add(
                CompletableFuture.supplyAsync(() -> List.of(acknowledgements.close()))
                    .join()
                    .get(0)
                    .thenRun(() -> acknowledged.add("closed"))),
        () -> acknowledged.add("running"));
    closed.get(0).join();
    handleAtOnce("later");

    assertThat(acknowledged).containsExactly("running", "closed");
  }
}

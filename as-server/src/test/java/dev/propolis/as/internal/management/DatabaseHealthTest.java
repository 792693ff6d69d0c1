package dev.propolis.as.internal.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;

class DatabaseHealthTest {
  @Test
  void callersAtTheSameTimeShareAProbeAndALaterOneGetsANewOne() throws Exception {
    AtomicInteger probes = new AtomicInteger();
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    DatabaseHealth health =
        new DatabaseHealth(() -> probes.incrementAndGet() == 1 && answer.join());
    List<Thread> callers = Stream.generate(() -> new Thread(health::health)).limit(5).toList();

    try {
      callers.forEach(Thread::start);
      await()
          .pollInterval(Duration.ofMillis(10))
          .until(() -> callers.stream().allMatch(each -> each.getState() == Thread.State.WAITING));
    } finally {
      answer.complete(true);
    }
    for (Thread caller : callers) {
      caller.join();
    }

    assertThat(probes).hasValue(1);
    assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
  }
}

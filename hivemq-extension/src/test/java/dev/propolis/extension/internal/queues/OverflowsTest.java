package dev.propolis.extension.internal.queues;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.SetClock;
import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.FakeQueues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverflowsTest {
  private final FakeQueues queues = new FakeQueues();
  private final MetricRegistry metrics = new MetricRegistry();

  @TempDir Path dir;

  private Overflows start() {
    return new Overflows(
        queues, new StateFile(dir.resolve("dropped")), new Decisions(metrics, new SetClock()));
  }

  @Test
  void sessionHearsOnceOfItsOwnLossesAndItsGroupsAndOfNobodyElses() {
    Overflows before = start();
    queues.join("desk");
    Stream.of("desk", "desk", "other").forEach(clientId -> before.onOverflow(clientId, false, "a"));
    before.onOverflow("desks/a", true, "a");
    before.saveIfChanged();
    Overflows after = start();

    assertThat(metrics.counter("propolis.queue.overflow").getCount()).isEqualTo(4);
    assertThat(Stream.of("stranger", "desk", "desk").map(clientId -> after.take(clientId, true)))
        .containsExactly(0L, 3L, 0L);
    assertThat(List.of(after.take("other", false), after.take("other", true)))
        .as("after a clean start")
        .containsOnly(0L);
  }

  @Test
  void longNamesCannotFillTheHeap() {
    Overflows overflows = start();
    String suffix = "x".repeat(65_000);
    IntStream.range(0, 300).forEach(number -> overflows.onOverflow(number + suffix, false, "a"));
    assertThat(List.of(overflows.take(0 + suffix, true), overflows.take(299 + suffix, true)))
        .containsExactly(0L, 1L);
  }

  @Test
  void damagedFileStopsNothing() throws IOException {
    Files.writeString(dir.resolve("dropped"), "{");
    Overflows overflows = start();
    overflows.onOverflow("desk", false, "a");

    assertThat(overflows.take("desk", true)).isOne();
  }
}

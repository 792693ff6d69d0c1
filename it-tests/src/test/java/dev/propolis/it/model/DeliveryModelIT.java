package dev.propolis.it.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A few histories. {@code scripts/bench DeliveryModel} plays many. */
class DeliveryModelIT {
  @Test
  void eachReaderGetsWhatMqttAndThePolicyGiveItAtEveryLevel(@TempDir Path dir) throws Exception {
    try (Histories histories = new Histories(dir, Duration.ofSeconds(8), 8)) {
      Histories.Outcome outcome =
          histories.play(
              Long.getLong("model.seed", 1),
              Integer.getInteger("model.histories", 8),
              List.of(Histories.Upset.SERVER_STOPS, Histories.Upset.BROKER_RESTARTS));

      assertThat(outcome.failures()).isEmpty();
    }
  }
}

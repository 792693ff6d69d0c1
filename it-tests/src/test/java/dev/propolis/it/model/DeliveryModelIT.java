package dev.propolis.it.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.StockProgram;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A few histories, directly and through the proxy. {@code scripts/bench DeliveryModel} plays many.
 */
class DeliveryModelIT {
  @Test
  void eachReaderGetsWhatMqttAndThePolicyGiveItAtEveryLevel(@TempDir Path dir) throws Exception {
    try (Histories histories = new Histories(dir, Duration.ofSeconds(8), 8)) {
      int proxied = StockProgram.hasMqttJs() ? Integer.getInteger("model.proxied", 4) : 0;
      Histories.Outcome outcome =
          histories.play(
              Long.getLong("model.seed", 1),
              Integer.getInteger("model.histories", 8) + proxied,
              proxied,
              List.of(Histories.Upset.SERVER_STOPS, Histories.Upset.BROKER_RESTARTS));

      assertThat(outcome.failures()).isEmpty();
    }
    // Without it only a part has run, which the report must show.
    StockProgram.assumeMqttJs();
  }
}

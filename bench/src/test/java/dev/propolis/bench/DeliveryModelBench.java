package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.model.Histories;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Many histories of the delivery model. {@code -Dmodel.histories} and {@code -Dmodel.seed} choose
 * them, and {@code -Dmodel.proxy} plays them through the proxy.
 */
class DeliveryModelBench {
  private static final int TOGETHER = Integer.getInteger("model.together", 40);
  private static final boolean PROXIED = Boolean.getBoolean("model.proxy");

  @Test
  void eachReaderGetsWhatMqttAndThePolicyGiveItAtEveryLevel(@TempDir Path dir) throws Exception {
    long first = Long.getLong("model.seed", 1);
    int count = Integer.getInteger("model.histories", Plan.QUICK ? 120 : 1000);
    Map<Long, String> failures = new TreeMap<>();
    int messages = 0;
    try (Histories histories =
        new Histories(dir, Duration.ofSeconds(Integer.getInteger("model.lifetime", 12)), 12)) {
      for (int played = 0; played < count; played += TOGETHER) {
        List<Histories.Upset> upsets = new ArrayList<>(List.of(Histories.Upset.values()));
        Collections.shuffle(upsets, new Random(new SplittableRandom(first + played).nextLong()));
        int together = Math.min(TOGETHER, count - played);
        Histories.Outcome outcome =
            histories.play(first + played, together, PROXIED ? together : 0, upsets.subList(0, 2));
        System.out.println(
            "from " + (first + played) + ", through " + upsets.subList(0, 2) + ": " + outcome);
        failures.putAll(outcome.failures());
        messages += outcome.messages();
      }
    }
    Results.add(
        "Delivery model (simulator%s): %d histories from seed %d, with %d messages; %d went wrong"
            .formatted(
                PROXIED ? ", through the proxy" : "", count, first, messages, failures.size()));
    assertThat(failures).isEmpty();
  }
}

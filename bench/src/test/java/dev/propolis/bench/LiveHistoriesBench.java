package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.query.LiveHistories;
import dev.propolis.query.ViolationException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Many live histories of a query. {@code -Dmodel.histories} and {@code -Dmodel.seed} choose them.
 */
class LiveHistoriesBench {
  @Test
  void everyWindowEndsAndEachCompleteOneIsDuckDbs(@TempDir Path dir) throws Exception {
    long first = Long.getLong("model.seed", 1);
    int count = Integer.getInteger("model.histories", Plan.QUICK ? 50 : 500);
    Map<Long, String> failures = new TreeMap<>();
    try (LiveHistories histories = new LiveHistories(dir)) {
      for (long seed = first; seed < first + count; seed++) {
        try {
          histories.play(seed);
        } catch (AssertionError | ViolationException | ExecutionException e) {
          failures.put(seed, e.toString());
        }
      }
      Results.add(
          "Live histories (simulator): %d from seed %d, with %s; %d went wrong"
              .formatted(count, first, histories.summary(), failures.size()));
    }
    assertThat(failures).isEmpty();
  }
}

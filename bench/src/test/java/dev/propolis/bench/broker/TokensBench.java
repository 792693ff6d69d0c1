package dev.propolis.bench.broker;

import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How fast the AS issues tokens on its embedded database, to callers that keep their connections.
 */
class TokensBench {
  private static final int CLIENTS = 200;
  private static final int TOKENS_PER_ROUND = 2000;
  private static final int WARM_UP_ROUNDS = 8;

  @Test
  void tokens(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir, Map.of("PROPOLIS_RATELIMIT_CLIENT", "100000"))) {
      List<Principal> clients = Crowd.run(CLIENTS, 8, i -> stack.add("device" + i, "plain/" + i));
      for (int round = 0; round < WARM_UP_ROUNDS; round++) {
        rate(clients, 32);
      }
      Map<String, Samples> rates =
          Samples.alternate(
              Map.of("8 callers", () -> rate(clients, 8), "32 callers", () -> rate(clients, 32)));
      for (Map.Entry<String, Samples> side : rates.entrySet()) {
        Results.figure("tokens", "H2, " + side.getKey(), "tokens/s", side.getValue());
      }
    }
  }

  private static double rate(List<Principal> clients, int callers) throws Exception {
    long start = System.nanoTime();
    Crowd.run(TOKENS_PER_ROUND, callers, i -> clients.get(i % CLIENTS).token());
    return 1e9 * TOKENS_PER_ROUND / (System.nanoTime() - start);
  }
}

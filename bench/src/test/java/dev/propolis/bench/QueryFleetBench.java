package dev.propolis.bench;

import dev.propolis.it.stream.ChangingFleet;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query over as many sources as a large hospital has, each with a connection of its own. */
class QueryFleetBench {
  private static final int SOURCES = 2000;

  @Test
  void resultsStayVerifiedWhileSourcesJoinLeaveAndFallSilent(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir)) {
      stack.seal("sealed/#");
      List<Duration> rounds = ChangingFleet.check(stack, SOURCES);
      Results.add(
          String.format(
              Locale.ROOT,
              "first batch to verified result, %d sources (simulator): %d ms; a tenth silent: %d ms; after a tenth left and a fifth joined: %d ms",
              SOURCES,
              rounds.get(0).toMillis(),
              rounds.get(1).toMillis(),
              rounds.get(2).toMillis()));
    }
  }
}

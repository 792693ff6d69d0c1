package dev.propolis.bench;

import dev.propolis.it.stream.ChangingFleet;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query over as many sources as a large hospital has, each with a connection of its own. */
class QueryFleetBench {
  private static final int SOURCES = 2000;
  private static final int KEYS = 10_000;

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

  @Test
  void queryRunsBesideTenThousandKeys(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir)) {
      stack.seal("sealed/#");
      stack.seal("ward/#");
      try (Fleet fleet = new Fleet(stack, stack.port(), KEYS, 1)) {
        FutureTask<List<Duration>> query = new FutureTask<>(() -> ChangingFleet.check(stack, 10));
        new Thread(query).start();
        int rounds = 0;
        for (; !query.isDone(); rounds++) {
          for (int i = 0; i < KEYS; i++) {
            SealedDevice device = fleet.devices.get(i);
            device.raw.send(device.packet(1, fleet.topicOf(i), Collector.utf8(rounds)));
          }
          for (SealedDevice device : fleet.devices) {
            // They have no subscriber.
            device.raw.read().is(Packets.PUBACK, 0x10);
          }
        }
        Results.add(
            "a query of 10 sources beside "
                + rounds
                + " messages from each of "
                + KEYS
                + " clients (simulator): first batch to verified result, "
                + Results.spread(query.get()));
      }
    }
  }
}

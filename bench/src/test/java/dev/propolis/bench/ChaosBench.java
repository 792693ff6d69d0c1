package dev.propolis.bench;

import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Chaos;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChaosBench {
  @Test
  void everyMessageArrivesInOrderOnce(@TempDir Path dir) throws Exception {
    Chaos.Plan plan = new Chaos.Plan(100_000, 20, 3, Long.getLong("seed", 1));
    try (TestStack stack = new TestStack(dir.resolve("stack"));
        BrokerCopy broker = new BrokerCopy(stack, dir.resolve("copy")).start()) {
      stack.seal("sealed/#");
      Results.add(
          plan
              + " (simulator): every message arrived in order, once; the clients reported "
              + new Chaos(stack, broker).run(plan));
    }
  }
}

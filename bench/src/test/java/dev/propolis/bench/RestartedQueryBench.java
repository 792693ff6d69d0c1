package dev.propolis.bench;

import dev.propolis.it.stream.HourLongWindow;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A window of an hour, over a large fleet, while its TA and its broker are killed. */
class RestartedQueryBench {
  @Test
  void onTheSimulator(@TempDir Path dir) throws Exception {
    check(dir, "simulator", Plan.QUICK ? 100 : 1000);
  }

  @Test
  @EnabledIfSystemProperty(
      named = "optee.sdk",
      matches = ".+",
      disabledReason = "needs -Doptee.sdk=\"$(docker/qemu/sdk)\"")
  void onOptee(@TempDir Path dir) throws Exception {
    check(dir, "qemu", 10);
  }

  private static void check(Path dir, String tee, int sources) throws Exception {
    try (TestStack stack = new TestStack(dir, "--tee", tee)) {
      stack.seal("sealed/#");
      HourLongWindow hour = new HourLongWindow(stack, sources);
      hour.sendAPart();
      if (tee.equals("simulator")) {
        hour.killTa();
      }
      hour.sendAPart();
      if (tee.equals("qemu")) {
        // To kill the guest is to cut its power, which takes what has not been synced.
        Thread.sleep(5000);
      }
      try (TestStack restarted = HourLongWindow.killAndRestart(stack, "--tee", tee)) {
        Results.add(
            "a window of an hour through kills (%s): exact, with %d events of %d sources"
                .formatted(tee, hour.finishOn(restarted), sources));
      }
    }
  }
}

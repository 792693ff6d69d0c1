package dev.propolis.it.ta;

import dev.propolis.bench.Results;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.tee.TeeContext;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** The secure memory that each pipeline needs for a million events, with hints and without. */
final class HintsBench {
  private static final int EVENTS = 1_000_000;

  @Test
  void onTheSimulator() throws Exception {
    Results.add(
        "most bytes held in KiB, most uGroups, compactions (simulator): with hints | without");
    try (Tee tee = new Tee(Backend.SIMULATOR);
        TeeContext raised = tee.newContext(128 << 20)) {
      for (Workload workload : Workload.values()) {
        Results.add(
            "| "
                + workload
                + measure(tee, raised, workload, true)
                + measure(tee, raised, workload, false)
                + " |");
      }
    }
  }

  private static String measure(Tee tee, TeeContext context, Workload workload, boolean hints)
      throws Exception {
    EngineSettings settings =
        EngineSettings.DEFAULT
            .withHints(hints)
            .withArenaBytes((workload == Workload.JOIN ? 126 : 6) << 20);
    try (WorkloadRun run = new WorkloadRun(tee, context, workload, settings)) {
      run.checkWindow(EVENTS);
      Answer.Usage usage = run.usage();
      return String.format(
          Locale.ROOT,
          " | %,d | %d | %d",
          usage.mostBytesHeld() >> 10,
          usage.mostGroups(),
          usage.compactions());
    }
  }
}

package dev.propolis.it.ta;

import dev.propolis.bench.Results;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.engine.internal.ta.Hint;
import dev.propolis.engine.internal.ta.Operation;
import dev.propolis.tee.TeeContext;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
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

  /** The paper's case for hints: one segment waits while those behind it come and go. */
  @Test
  void behindAStraggler() throws Exception {
    long[] events = LongStream.range(0, 1_000).toArray();
    try (Tee tee = new Tee(Backend.SIMULATOR)) {
      for (Hint hint : List.of(Hint.parallel(2), Hint.NONE)) {
        try (ManualWorker host = new ManualWorker(tee, new SignedQuery(tee, Readings.SUM, "a"))) {
          long straggler = host.accepted(host.ingest(0, Readings.batch(1, 0, events))).reference();
          host.accepted(Operation.segment(straggler, hint));
          for (int sequence = 2; sequence <= 101; sequence++) {
            host.feed(0, Readings.batch(sequence, 0, events));
          }
          Results.add(
              "| straggler, hint "
                  + hint.kind()
                  + cells(host.accepted(Operation.usage()).usage())
                  + " |");
        }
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
      return cells(run.usage());
    }
  }

  private static String cells(Answer.Usage usage) {
    return String.format(
        Locale.ROOT,
        " | %,d | %d | %d",
        usage.mostBytesHeld() >> 10,
        usage.mostGroups(),
        usage.compactions());
  }
}

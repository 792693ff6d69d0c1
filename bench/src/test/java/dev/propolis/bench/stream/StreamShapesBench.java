package dev.propolis.bench.stream;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the stream TA's speed follows its workers, its batches, its kernels and its windows. */
@SuppressWarnings("try") // A confinement only has to end.
class StreamShapesBench {
  private static final String UNIT = "million events/s";

  @TempDir Path dir;

  private static void compare(String group, Object name, Samples.Side changed, Samples.Side usual)
      throws Exception {
    Map<String, Samples> rates = Samples.alternate(Map.of("changed", changed, "usual", usual));
    Results.contrast(group, name.toString(), UNIT, rates.get("changed"), rates.get("usual"));
  }

  @ParameterizedTest
  @EnumSource(names = {"WIN_SUM", "TOP_K", "POWER"})
  void twoWorkersAgainstOne(Pipeline pipeline) throws Exception {
    TaRun run = new TaRun(Workload.ofThePaper(pipeline), 2, Workload.FULL_BATCHES);
    try (TeeContext tee = TaRun.tee(dir)) {
      compare("two_workers_vs_one", pipeline, () -> run.measure(tee, 2), () -> run.measure(tee, 1));
    }
  }

  /** What the TEE's run takes longer than the direct one is spent crossing. */
  @ParameterizedTest
  @ValueSource(ints = {100, 1000, 10_000, 16_000})
  void shareSpentCrossing(int batchSize) throws Exception {
    TaRun run =
        new TaRun(
            new Workload(Pipeline.WIN_SUM, Workload.MILLION, Math.min(30, batchSize / 100)),
            1,
            batchSize);
    try (TeeContext tee = TaRun.tee(dir);
        TeeContext direct = TaRun.direct("vector")) {
      run.measure(tee, 1);
      try (AutoCloseable confinement = Machine.onOneCore()) {
        Map<String, Samples> rates =
            Samples.alternate(
                Map.of("tee", () -> run.measure(tee, 1), "direct", () -> run.measure(direct, 1)));
        String name = "WinSum, batches of " + batchSize;
        Results.figure("batch_size", name, UNIT, rates.get("tee"));
        Results.figure(
            "crossing",
            name,
            "%",
            new Samples(
                rates.get("tee").over(rates.get("direct")).values().stream()
                    .map(ratio -> 100 * (1 - ratio))
                    .toList()));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"WIN_SUM", "FILTER", "TOP_K", "POWER"})
  void vectorAgainstScalar(Pipeline pipeline) throws Exception {
    TaRun run = new TaRun(Workload.ofThePaper(pipeline), 1, Workload.FULL_BATCHES);
    try (TeeContext vector = TaRun.direct("vector");
        TeeContext scalar = TaRun.direct("scalar");
        AutoCloseable confinement = Machine.onOneCore()) {
      compare(
          "vector_vs_scalar", pipeline, () -> run.measure(vector, 1), () -> run.measure(scalar, 1));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"WIN_SUM", "FILTER", "TOP_K", "DISTINCT", "POWER"})
  void tenMillionEventsInAWindowAgainstOne(Pipeline pipeline) throws Exception {
    TaRun large =
        new TaRun(new Workload(pipeline, 10 * Workload.MILLION, 2), 1, Workload.FULL_BATCHES);
    TaRun small = new TaRun(new Workload(pipeline, Workload.MILLION, 20), 1, Workload.FULL_BATCHES);
    try (TeeContext tee = TaRun.tee(dir);
        AutoCloseable confinement = Machine.onOneCore()) {
      compare(
          "window_10M_vs_1M", pipeline, () -> large.measure(tee, 1), () -> small.measure(tee, 1));
    }
  }
}

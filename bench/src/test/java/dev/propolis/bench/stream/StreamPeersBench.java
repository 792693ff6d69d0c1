package dev.propolis.bench.stream;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each pipeline beside Flink, DuckDB, and the TA's own code without a TEE. All get one core. */
class StreamPeersBench {
  private static final String UNIT = "million events/s";
  private static final Set<Pipeline> AGAINST_FLINK = Set.of(Pipeline.WIN_SUM, Pipeline.TOP_K);
  private static final Set<Pipeline> AGAINST_DUCKDB =
      Set.of(Pipeline.TOP_K, Pipeline.DISTINCT, Pipeline.JOIN, Pipeline.POWER);

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("try") // The confinement only has to end.
  void pipeline(Pipeline pipeline, @TempDir Path dir) throws Exception {
    assumeTrue(Plan.wants(pipeline));
    assumeTrue(!Plan.ON_BOARD || pipeline != Pipeline.JOIN, "this window does not fit a TA's heap");
    Workload workload = Workload.ofThePaper(pipeline);
    TaRun run = new TaRun(workload, 1, Workload.FULL_BATCHES);
    try (TeeContext tee = TaRun.tee(dir);
        TeeContext direct = TaRun.direct("vector");
        DuckDbRun duckDb = new DuckDbRun(workload)) {
      Map<String, Samples.Side> sides = new LinkedHashMap<>();
      sides.put("ours", () -> run.measure(tee, 1));
      sides.put("tee_vs_native", () -> run.measure(direct, 1));
      if (AGAINST_FLINK.contains(pipeline)) {
        sides.put("stream_vs_flink", () -> FlinkRun.measure(workload));
      }
      if (AGAINST_DUCKDB.contains(pipeline)) {
        sides.put("stream_vs_duckdb", duckDb::measure);
      }
      // On all cores, so that the compilers have finished before they share one.
      for (Samples.Side side : sides.values()) {
        side.measure();
      }
      for (int i = 0; i < (pipeline == Pipeline.JOIN ? 1 : 4); i++) {
        run.measure(direct, 1);
      }
      try (AutoCloseable confinement = Machine.onOneCore()) {
        Map<String, Samples> rates = Samples.alternate(sides);
        Samples ours = rates.remove("ours");
        for (Map.Entry<String, Samples> peer : rates.entrySet()) {
          Results.compare(peer.getKey(), pipeline.toString(), UNIT, ours, peer.getValue());
        }
      }
      Results.figure(
          "output_delay",
          pipeline + ", longest",
          "ms",
          Samples.of((double) run.longestDelay().toMillis()));
    }
  }
}

package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.query.WindowResult;
import dev.propolis.tee.TeeContext;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The paper's window sizes, on the simulator, which keeps OP-TEE's limits unless they are raised.
 */
@ExtendWith(TeeExtension.class)
class StreamCapacityIT {
  private static final int MILLION = 1_000_000;

  @ParameterizedTest
  @EnumSource(names = {"WINSUM", "FILTER", "TOPK", "DISTINCT", "POWER"})
  void aMillionEventsFitSixMebibytes(Workload workload, Tee tee) throws Exception {
    try (WorkloadRun run = new WorkloadRun(tee, tee.context, workload, EngineSettings.DEFAULT)) {
      run.checkWindow(MILLION);
      assertThat(run.usage().arenaBytes()).isEqualTo(6 << 20);
    }
  }

  @Test
  void aJoinOfAMillionEventsOnEachSideFitsARaisedHeap(Tee tee) throws Exception {
    EngineSettings settings = EngineSettings.DEFAULT.withArenaBytes(126 << 20);
    try (TeeContext raised = tee.newContext(128 << 20);
        WorkloadRun run = new WorkloadRun(tee, raised, Workload.JOIN, settings)) {
      run.checkWindow(MILLION);
    }
  }

  @Test
  void aJoinThatDoesNotFitSaysSoAndTheNextWindowIsWhole(Tee tee) throws Exception {
    EngineSettings settings = EngineSettings.DEFAULT.withPatience(Duration.ofMillis(50));
    try (WorkloadRun run = new WorkloadRun(tee, tee.context, Workload.JOIN, settings)) {
      run.sendWindow(MILLION / 2);
      assertThat(run.results())
          .extracting(WindowResult::status)
          .containsExactly(WindowResult.Status.TOO_LARGE);
      run.checkWindow(10_000);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TOPK", "JOIN", "LOAD_PREDICTION"})
  void memoryIsFlatOverAThousandWindows(Workload workload, Tee tee) throws Exception {
    try (WorkloadRun run = new WorkloadRun(tee, tee.context, workload, EngineSettings.DEFAULT)) {
      Answer.Usage early = usageAfter(run, 100);
      Answer.Usage late = usageAfter(run, 900);
      assertThat(late.bytesHeld()).isEqualTo(early.bytesHeld());
      assertThat(late.groups()).isEqualTo(early.groups());
    }
  }

  private static Answer.Usage usageAfter(WorkloadRun run, int windows) throws Exception {
    for (int i = 0; i < windows; i++) {
      run.sendWindow(200);
    }
    assertThat(run.results())
        .extracting(WindowResult::status)
        .hasSize(windows)
        .containsOnly(WindowResult.Status.COMPLETE);
    return run.usage();
  }
}

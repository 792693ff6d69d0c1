package dev.propolis.it.ta;

import dev.propolis.engine.EngineSettings;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The example queries, from sealed batches to verified rows. */
@ExtendWith(TeeExtension.class)
class PipelinesContract {
  @ParameterizedTest
  @EnumSource
  void eachGivesItsRows(Workload workload, Tee tee) throws Exception {
    try (WorkloadRun run = new WorkloadRun(tee, tee.context, workload, EngineSettings.DEFAULT)) {
      run.checkWindow(3_000);
    }
  }
}

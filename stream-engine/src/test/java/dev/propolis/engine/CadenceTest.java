package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CadenceTest {
  private final Cadence cadence = new Cadence();

  @Test
  void onlyTheFirstBatchOfARunFollowsARest() {
    assertThat(cadence.onBatch()).isTrue();
    assertThat(cadence.onBatch()).isFalse();
  }

  @Test
  void restIsAWholeIntervalBetweenCheckpointsWithoutABatch() {
    cadence.onBatch();
    cadence.onFlushed(true);
    assertThat(cadence.onBatch()).as("after one checkpoint").isFalse();

    cadence.onFlushed(true);
    cadence.onFlushed(true);
    assertThat(cadence.onBatch()).as("after two").isTrue();
  }

  @Test
  void flushesWithoutACheckpointMakeNoRest() {
    cadence.onBatch();
    cadence.onFlushed(false);
    cadence.onFlushed(false);

    assertThat(cadence.onBatch()).isFalse();
  }

  @Test
  @Timeout(120)
  void plainFlushDoesNotPutOffACheckpointAndALargeFleetsComesLater() throws InterruptedException {
    while (!cadence.isFlushDue()) {
      Thread.sleep(50);
    }
    cadence.onFlushed(false);

    assertThat(cadence.isCheckpointDue(1)).isTrue();
    assertThat(cadence.isCheckpointDue(1_000_000)).isFalse();
  }
}

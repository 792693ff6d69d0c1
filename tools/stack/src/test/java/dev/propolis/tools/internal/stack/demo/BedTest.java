package dev.propolis.tools.internal.stack.demo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BedTest {
  private final Bed bed = new Bed("bed1", new Recording.Signal("I", new short[] {1, -2, 3}), 2);
  private final byte[] first = bed.nextPayload().orElseThrow();
  private final byte[] second = bed.nextPayload().orElseThrow();

  @Test
  void isIntactOnlyOnceEverySampleHasArrived() {
    assertThat(bed.nextPayload()).isEmpty();
    bed.onReceived(first, true);
    assertThat(bed.isIntact()).isFalse();
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isTrue();
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isFalse();
  }

  @Test
  void oneAlteredSampleFails() {
    second[1] ^= 1;
    bed.onReceived(first, true);
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isFalse();
    assertThat(bed.summary()).endsWith("3 samples sent, 3 received, 1 differ");
  }

  @Test
  void samplesFromAnotherOriginFail() {
    bed.onReceived(first, true);
    bed.onReceived(second, false);
    assertThat(bed.isIntact()).isFalse();
  }
}

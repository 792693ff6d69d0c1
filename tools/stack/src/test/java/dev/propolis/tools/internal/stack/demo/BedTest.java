package dev.propolis.tools.internal.stack.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BedTest {
  private final Bed bed =
      new Bed("bed1", new Recording.Signal("I", new short[] {1, Recording.MISSING, 3}), 2);
  private final byte[] first = bed.nextPayload(i -> 1000 + i).orElseThrow();
  private final byte[] second = bed.nextPayload(i -> 1000 + i).orElseThrow();

  @Test
  void isIntactOnlyOnceEverySampleHasArrived() {
    assertThat(bed.nextPayload(i -> 1000 + i)).isEmpty();
    bed.onReceived(first, true);
    assertThat(bed.isIntact()).isFalse();
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isTrue();
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isFalse();
  }

  @Test
  void oneAlteredSampleFails() {
    second[second.length - 3] ^= 1;
    bed.onReceived(first, true);
    bed.onReceived(second, true);
    assertThat(bed.isIntact()).isFalse();
    assertThat(bed.summary())
        .endsWith("3 samples sent, 3 received, 1 differ; the record marks 1 as missing");
  }

  @Test
  void samplesFromAnotherOriginFail() {
    bed.onReceived(first, true);
    bed.onReceived(second, false);
    assertThat(bed.isIntact()).isFalse();
  }

  @Test
  void sendsJsonWithNullForAMissingSample() {
    assertThat(first)
        .asString(UTF_8)
        .isEqualTo("[{\"ts\":1000,\"sample\":1},{\"ts\":1001,\"sample\":null}]");
  }

  @Test
  void theEndHasNoSampleAndAnythingButJsonFails() {
    bed.onReceived(first, true);
    bed.onReceived(second, true);
    bed.onReceived(EcgJson.end(2000), true);
    assertThat(bed.isIntact()).isTrue();
    bed.onReceived(new byte[] {'['}, true);
    assertThat(bed.isIntact()).isFalse();
  }
}

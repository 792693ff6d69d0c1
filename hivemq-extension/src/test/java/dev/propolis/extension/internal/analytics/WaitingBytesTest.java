package dev.propolis.extension.internal.analytics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WaitingBytesTest {
  private static final int MIB = 1 << 20;

  private final WaitingBytes waiting = new WaitingBytes();

  @Test
  void oneSourceCannotTakeTheOthersRoom() {
    assertThat(fill(0)).isEqualTo(16);

    assertThat(waiting.add(0, 1)).hasValue("that source has 16 MiB waiting");
    assertThat(waiting.add(1, MIB)).isEmpty();
  }

  @Test
  void allSourcesTogetherAreBounded() {
    assertThat(fill(0) + fill(1) + fill(2) + fill(3)).isEqualTo(64);

    assertThat(waiting.add(4, 1)).hasValue("the query is 64 MiB behind");
  }

  @Test
  void batchesThatAreTakenGiveTheirRoomBack() {
    int batches = fill(0);
    assertThat(waiting.isCrowded()).isTrue();

    for (int batch = 0; batch < batches; batch++) {
      waiting.remove(0, MIB);
    }

    assertThat(waiting.isCrowded()).isFalse();
    assertThat(fill(0)).isEqualTo(batches);
  }

  /** Offers 100 batches of 1 MiB, and returns how many had room. */
  private int fill(long source) {
    int taken = 0;
    for (int batch = 0; batch < 100; batch++) {
      taken += waiting.add(source, MIB).isEmpty() ? 1 : 0;
    }
    return taken;
  }
}

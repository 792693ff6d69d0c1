package dev.propolis.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.query.internal.manifest.Windowing;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowsTest {
  @Test
  void watermarkPassesAWindowOnceItReachesItsEnd() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      long hop = 1L + random.nextInt(20);
      long size = hop * (1 + random.nextInt(4));
      long watermark = random.nextInt(200);

      long passed = new Windows(Windowing.of(size, hop), 0, 0).passedBy(watermark);

      assertThat(watermark)
          .as("size %d, hop %d", size, hop)
          .isBetween(passed * hop + size, (passed + 1) * hop + size - 1);
    }
  }

  @Test
  void silenceMustPassAsWellBeforeAWindowIsLongPassed() {
    Windows windows = new Windows(Windowing.of(1000, 1000), 1, 500);

    assertThat(windows.longPassedBy(1499)).isNegative();
    assertThat(windows.longPassedBy(1500)).isZero();
  }

  @Test
  void endOfASourcePassesEveryWindowWhateverTheSilence() {
    Windows windows = new Windows(Windowing.of(3000, 1000), 1, 500);

    assertThat(windows.passedBy(Windows.END - 1)).isLessThan(windows.last());
    assertThat(windows.passedBy(Windows.END)).isEqualTo(windows.last());
    assertThat(windows.longPassedBy(Windows.END)).isEqualTo(windows.last());
  }
}

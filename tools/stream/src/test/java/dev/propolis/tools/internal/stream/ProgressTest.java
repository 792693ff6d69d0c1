package dev.propolis.tools.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.tools.internal.stream.input.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void speaksEveryFiveSecondsAndNotOfAShortFile() throws Exception {
    AtomicLong seconds = new AtomicLong();
    List<String> notices = new ArrayList<>();
    Progress progress = new Progress(() -> TimeUnit.SECONDS.toNanos(seconds.get()), notices::add);
    Events oneASecond = () -> new Object[] {seconds.incrementAndGet()};

    take(progress.reading(oneASecond), 4);
    assertThat(notices).isEmpty();
    take(progress.reading(oneASecond), 4);
    take(progress.running(oneASecond), 8);

    assertThat(notices)
        .containsExactly(
            "events read so far: 5",
            "events run so far: 2 of 8 (25%)",
            "events run so far: 7 of 8 (87%)");
  }

  private static void take(Events events, int count) throws Exception {
    for (int i = 0; i < count; i++) {
      assertThat(events.next()).isNotNull();
    }
  }
}

package dev.propolis.as.internal.activity;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingRefusalsTest {
  private final WaitingRefusals waiting = new WaitingRefusals();

  private void note(RefusalSource source, String client, int count) {
    for (int i = 0; i < count; i++) {
      waiting.add(
          new NotedRefusal(
              source,
              "edge",
              client,
              "",
              new ReportedRefusal(
                  "publish_refused",
                  client,
                  "",
                  "t/" + i,
                  "out_of_scope",
                  "no",
                  1,
                  Instant.EPOCH)));
    }
  }

  @Test
  void burstsHideNoOtherClientsRefusalsNorTheServersOwn() {
    note(RefusalSource.CLIENT, "early", 3);
    // All that the rate limit lets each of them report at once.
    IntStream.range(0, 7).forEach(i -> note(RefusalSource.CLIENT, "noisy" + i, 300));
    note(RefusalSource.CLIENT, "late", 3);
    note(RefusalSource.SERVER, "noisy0", 1);

    List<NotedRefusal> taken = waiting.take();

    assertThat(taken).hasSize(WaitingRefusals.MAX_SIZE);
    assertThat(taken).filteredOn(each -> !each.client().startsWith("noisy")).hasSize(6);
    assertThat(taken).filteredOn(each -> each.source() == RefusalSource.SERVER).hasSize(1);
    assertThat(waiting.isEmpty()).isTrue();
  }

  @Test
  void aWholeFleetStaysWithinTheBound() {
    IntStream.range(0, WaitingRefusals.MAX_SIZE + 50)
        .forEach(i -> note(RefusalSource.SERVER, "bed" + i, 1));

    assertThat(waiting.take()).hasSize(WaitingRefusals.MAX_SIZE);
  }
}

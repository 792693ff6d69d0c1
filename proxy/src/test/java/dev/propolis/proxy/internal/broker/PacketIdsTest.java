package dev.propolis.proxy.internal.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PacketIdsTest {

  private final PacketIds ids = new PacketIds(2);
  private final List<Integer> written = new ArrayList<>();

  private CompletableFuture<Object> publish(int id) {
    CompletableFuture<Object> answer = new CompletableFuture<>();
    ids.add(new PacketIds.Exchange(id, id != PacketIds.NONE, written::add, answer));
    return answer;
  }

  private void publish(int... all) {
    for (int id : all) {
      var unused = publish(id);
    }
  }

  @Test
  void qos2HoldsItsQuotaUntilItIsCompleteAndNothingPassesWhatWaits() {
    publish(1, 2, 3, PacketIds.NONE);
    ids.onAnswer(1, "PUBREC", true);
    var unused = ids.release(1, () -> {});
    assertThat(written).containsExactly(1, 2);

    ids.onComplete(1, "PUBCOMP");

    assertThat(written).containsExactly(1, 2, 3, PacketIds.NONE);
  }

  @Test
  void deviceWaitsForAnIdentifierOfOursAndGetsItsOwnAnswer() {
    CompletableFuture<Object> ours = publish(PacketIds.ANY);
    CompletableFuture<Object> devices = publish(65_535);
    assertThat(written).containsExactly(65_535);

    ids.onAnswer(65_535, "first", false);
    ids.onAnswer(65_535, "second", false);

    assertThat(ours).isCompletedWithValue("first");
    assertThat(devices).isCompletedWithValue("second");
    assertThat(ids.onAnswer(65_535, "third", false)).isFalse();
  }

  @Test
  void endFailsWhatIsOpenAndWhatWaits() {
    List<CompletableFuture<Object>> all =
        List.of(publish(1), publish(2), publish(3), ids.release(9, () -> {}));

    ids.failAll(new IOException("closed"));

    assertThat(all).allMatch(CompletableFuture::isCompletedExceptionally);
  }
}

package dev.propolis.client.internal.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LatestOfferTest {
  private final TestPeers peers = new TestPeers();
  private final LatestOffer latest = new LatestOffer();
  private final BlockingQueue<Offer> told = new LinkedBlockingQueue<>();

  private Offer offerAt(int second) throws FormatException {
    return Offer.parse(
        TestPeers.offer(
            peers.of(
                "desk",
                SigningKey.generate(),
                "broker",
                TestPeers.NOW.plusSeconds(second),
                "e2e/#"),
            "e2e/#"));
  }

  @Test
  void serverThatFailsIsToldAgainButOnlyOfTheLatest() throws Exception {
    List<Offer> offers = List.of(offerAt(1), offerAt(2), offerAt(3));
    CompletableFuture<Void> down = new CompletableFuture<>();
    latest.tell(
        offers.get(0),
        asked -> {
          down.join();
          return List.of();
        });
    latest.tell(offers.get(2), this::hear);
    latest.tell(offers.get(1), this::hear);
    down.completeExceptionally(new IOException());
    assertThat(told.poll(1, TimeUnit.MINUTES)).isSameAs(offers.get(2));
    // Until the answer is noted, leaving tells the same offer again.
    await()
        .until(
            () -> {
              int before = told.size();
              latest.leave().join();
              return told.size() == before;
            });
    assertThat(told).doesNotContain(offers.get(0), offers.get(1));
  }

  @Test
  void leavingTriesOnceMore() throws Exception {
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    latest.tell(
        offerAt(1),
        asked -> {
          stuck.join();
          return List.of();
        });
    Offer last = offerAt(2);
    latest.tell(last, this::hear);
    latest.leave().join();
    assertThat(told.poll(1, TimeUnit.MINUTES)).isSameAs(last);
    stuck.complete(null);
  }

  private List<OfferRenewal> hear(List<Offer> offers) {
    told.addAll(offers);
    return List.of(OfferRenewal.REFUSED);
  }
}

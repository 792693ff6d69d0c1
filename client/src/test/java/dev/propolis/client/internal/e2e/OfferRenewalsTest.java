package dev.propolis.client.internal.e2e;

import static dev.propolis.client.internal.e2e.TestPeers.HOUR;
import static dev.propolis.client.internal.e2e.TestPeers.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.OfferAuthority;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.OfferNotice;
import dev.propolis.protocol.internal.e2e.OfferRenewal;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How a publisher treats offers that their grants alone cannot answer for. The server is scripted.
 */
class OfferRenewalsTest {
  private static final String TOPIC = "e2e/a";
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final TestPeers peers = new TestPeers();
  private final BlockingQueue<ClientEvent> heard = new LinkedBlockingQueue<>();
  private final Publishing publishing =
      new Publishing(new PublisherKeys(), null, new Events(heard::add));
  private final BlockingQueue<Offer> asked = new LinkedBlockingQueue<>();
  private volatile OfferRenewal answer;
  private volatile Runnable whileAsking = () -> {};
  private Credentials bed;

  @BeforeEach
  void start() throws FormatException {
    bed = bedWith("e2e/#");
  }

  private Credentials bedWith(String... filters) throws FormatException {
    Credentials own = peers.of("bed", filters);
    OfferAuthority server =
        offers -> {
          asked.add(offers.get(0));
          OfferRenewal renewal = answer;
          whileAsking.run();
          if (renewal == null) {
            throw new PropolisException(
                PropolisException.Kind.SERVER_UNAVAILABLE, "it is down", null);
          }
          return List.of(renewal);
        };
    return new Credentials(
        own.access(),
        own.grant(),
        own.time(),
        own.sealing(),
        null,
        new PeerSetup(own.peers().signer(), own.peers().judge(), own.grant().expiresAt(), server));
  }

  /** Has an offer arrive whose grant is this old, and which lasts for a day. */
  private byte[] offerArrives(Duration age) throws FormatException {
    byte[] offer =
        TestPeers.offer(
                peers.of("desk", SigningKey.generate(), "broker", NOW.minus(age), "e2e/#"),
                "desk",
                NOW.plus(Duration.ofDays(1)),
                "e2e/+")
            .offer()
            .toByteArray();
    publishing.onOffer("desk", offer);
    return offer;
  }

  private static OfferRenewal until(Instant end, String... denied) throws FormatException {
    return new OfferRenewal(
        end,
        List.of(TopicFilter.of("e2e/+")),
        denied.length == 0 ? List.of() : List.of(TopicFilter.of(denied[0])));
  }

  /** Publishes once the topic may go on, and returns how many keys go ahead of the message. */
  private int publish(String topic) {
    for (CompletableFuture<?> wait = publishing.review(topic, bed);
        wait != null;
        wait = publishing.review(topic, bed)) {
      assertThat(wait).succeedsWithin(PATIENCE);
    }
    int keys = 0;
    while (publishing.nextDelivery(topic, provenance(), bed) != null) {
      keys++;
    }
    return keys;
  }

  private Bytes chainOf(String topic) throws FormatException {
    return E2eRecord.parse(publishing.seal(topic, provenance(), Content.EMPTY).finish()).chain();
  }

  private static Provenance provenance() {
    return new Provenance(false, false, false, "bed", Bytes.copyOf(new byte[16]), 1, NOW, null);
  }

  @Test
  void lapsedOfferHoldsItsOwnTopicsUpUntilTheServerHasSpoken() throws Exception {
    offerArrives(HOUR.multipliedBy(2));
    assertThat(publishing.review(TOPIC, bed)).succeedsWithin(PATIENCE);
    assertThat(heard.take().kind()).isEqualTo(ClientEvent.Kind.KEY_EXCHANGE_FAILED);
    assertThat(publishing.review(TOPIC, bed)).isNotNull();
    assertThat(publishing.review("e2e/other/topic", bed)).isNull();

    answer = until(NOW.plus(HOUR));
    assertThat(publish(TOPIC)).isOne();
  }

  @Test
  void refusedOfferGetsNoKeyAndThePublisherIsTold() throws Exception {
    answer = OfferRenewal.REFUSED;
    offerArrives(HOUR.multipliedBy(2));

    assertThat(List.of(publish(TOPIC), publish(TOPIC))).containsOnly(0);
    assertThat(heard.take().kind()).isEqualTo(ClientEvent.Kind.PEER_REFUSED);
    assertThat(asked).hasSize(1);
  }

  @Test
  void renewalLapsesByThePublishersOwnClock() throws Exception {
    offerArrives(HOUR.multipliedBy(2));
    Instant end = bed.time().latest().plusSeconds(600);
    answer = until(end);
    assertThat(publish(TOPIC)).isOne();
    Bytes known = chainOf(TOPIC);

    answer = OfferRenewal.REFUSED;
    peers.skip(Duration.between(bed.time().earliest(), end).plusMillis(1));
    assertThat(publish(TOPIC)).isZero();
    assertThat(chainOf(TOPIC)).isNotEqualTo(known);
  }

  @Test
  void noticeCostsAnOfferOnlyTheTopicsThatTheServerDenies() throws Exception {
    byte[] offer = offerArrives(Duration.ZERO);
    assertThat(List.of(publish(TOPIC), publish("e2e/notes"))).containsOnly(1);
    List<Bytes> known = List.of(chainOf(TOPIC), chainOf("e2e/notes"));
    assertThat(asked).isEmpty();

    answer = until(NOW.plus(HOUR), "e2e/notes");
    publishing.onNotice("desk", new OfferNotice(7));
    publishing.onOffer("desk", offer);
    assertThat(List.of(publish(TOPIC), publish("e2e/notes"))).containsOnly(0);
    assertThat(chainOf(TOPIC)).isEqualTo(known.get(0));
    assertThat(chainOf("e2e/notes")).isNotEqualTo(known.get(1));
  }

  @Test
  void grantThatEndsBeforeOursIsAskedAboutWhileTheServerIsThere() throws Exception {
    answer = until(NOW.plus(HOUR));
    publishing.onAuthenticated(bed);
    offerArrives(Duration.ofMinutes(30));

    assertThat(publishing.review(TOPIC, bed)).isNull();
    assertThat(asked.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isNotNull();
  }

  @Test
  void offerThatTheBrokerHasLostComesFromTheServer() throws Exception {
    Offer later =
        TestPeers.offer(peers.of("desk", "e2e/#"), "desk", NOW.plus(Duration.ofDays(1)), "e2e/+")
            .offer();
    answer = OfferRenewal.REFUSED.followedBy(later);
    offerArrives(HOUR.multipliedBy(2));
    assertThat(publish(TOPIC)).isOne();
    assertThat(heard).isEmpty();
  }

  @Test
  void successorIsVerifiedLikeAnyOffer() throws Exception {
    answer =
        OfferRenewal.REFUSED.followedBy(
            Offer.parse(TestPeers.offer(new TestPeers().of("desk", "e2e/#"), "e2e/+")));
    offerArrives(HOUR.multipliedBy(2));
    assertThat(publish(TOPIC)).isZero();
    assertThat(heard.take().kind()).isEqualTo(ClientEvent.Kind.FORGED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void offerUnderAnotherKeyGainsNothingFromTheAnswerAboutTheFirst(boolean arrivesMeanwhile)
      throws Exception {
    byte[] other =
        TestPeers.offer(
                peers.of(
                    "desk",
                    SigningKey.generate(),
                    "broker",
                    NOW.minus(HOUR.multipliedBy(2)),
                    "e2e/#"),
                "desk",
                NOW.plus(HOUR),
                "e2e/+")
            .offer()
            .toByteArray();
    Runnable swap =
        () -> {
          answer = OfferRenewal.REFUSED;
          publishing.onOffer("desk", other);
        };
    answer = until(NOW.plus(HOUR));
    offerArrives(HOUR.multipliedBy(3));
    if (arrivesMeanwhile) {
      whileAsking = swap;
    } else {
      assertThat(publish(TOPIC)).isOne();
      swap.run();
    }
    assertThat(publish("e2e/b")).isZero();
  }

  @Test
  void publisherThatGainsARightAsksAgainAboutTheFiltersThatWereLeftOut() throws Exception {
    Credentials desk =
        peers.of(
            "desk",
            SigningKey.generate(),
            "broker",
            NOW.minus(HOUR.multipliedBy(2)),
            "e2e/#",
            "fast/#");
    List<TopicFilter> both = List.of(TopicFilter.of("e2e/+"), TopicFilter.of("fast/+"));
    publishing.onOffer(
        "desk",
        Offer.create(
                desk.peers().signer(),
                "desk",
                OfferKey.generate(),
                desk.grant().issuedAt(),
                NOW.plus(Duration.ofDays(1)),
                both)
            .toByteArray());
    answer = until(NOW.plus(HOUR));
    assertThat(publish(TOPIC)).isOne();
    answer = new OfferRenewal(NOW.plus(HOUR), both, List.of());
    bed = bedWith("e2e/#", "fast/#");
    assertThat(publish("fast/a")).isOne();
  }
}

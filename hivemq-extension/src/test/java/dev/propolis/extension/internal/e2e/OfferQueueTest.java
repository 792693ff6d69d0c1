package dev.propolis.extension.internal.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.extension.internal.as.StateFile;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.OfferNotice;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.FormatException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OfferQueueTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final OfferKey KEY = OfferKey.generate();

  private final OfferQueue queue = new OfferQueue(Clock.fixed(NOW, ZoneOffset.UTC));
  private final Signer signer;
  private int made;

  /** A publisher to one topic, and the offers and withdrawals that the queue sends it. */
  private final class Publisher {
    final List<String> heard = new ArrayList<>();
    final List<Runnable> timers = new ArrayList<>();
    final OfferStream stream;
    SyncMark syncMark = new SyncMark(1, 0, 0);
    boolean live = true;

    Publisher(String topic) {
      InvocationHandler both =
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "clientId" -> "publisher";
                case "isOpen" -> true;
                case "isLive" -> live;
                case "publishesWithin" -> ((TopicFilter) arguments[0]).matches(topic);
                case "execute" -> run(arguments[0]);
                case "schedule" -> {
                  timers.add((Runnable) arguments[0]);
                  yield null;
                }
                case "send" -> {
                  for (Object each : (List<?>) arguments[0]) {
                    hear((Map.Entry<?, ?>) each);
                  }
                  yield run(arguments[1]);
                }
                default -> throw new AssertionError(method);
              };
      Object peer =
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Connection.class, Participant.class},
              both);
      stream = new OfferStream((Connection) peer, queue, (Participant) peer);
    }

    /** Connects, leaves again, and returns what it was sent. */
    List<String> visits() {
      heard.clear();
      stream.start(syncMark);
      stream.close();
      return heard;
    }

    private void hear(Map.Entry<?, ?> message) throws FormatException {
      String topic = (String) message.getKey();
      byte[] payload = (byte[]) message.getValue();
      if (topic.startsWith(ControlTopics.SYNC)) {
        syncMark = SyncMark.parse(payload);
      } else if (topic.startsWith(ControlTopics.NOTICES)) {
        heard.add("notice " + OfferNotice.parse(payload).revision());
      } else {
        heard.add(topic.replace(ControlTopics.OFFERS, payload.length == 0 ? "-" : "+"));
      }
    }

    private Object run(Object task) {
      ((Runnable) task).run();
      return null;
    }
  }

  OfferQueueTest() throws FormatException {
    SigningKey key = SigningKey.generate();
    signer =
        Signer.of(
            SignedGrant.sign(
                CertifiedSigner.certify(key, key, NOW),
                new Grant(
                    "me",
                    "broker",
                    key.verifyingKey(),
                    NOW,
                    NOW,
                    null,
                    new Policy(List.of(), List.of(), List.of()))),
            key);
  }

  private QueuedOffer offer(String clientId, String filter, long seconds) throws FormatException {
    return offer(clientId, filter, NOW.minusSeconds(60).plusMillis(++made), seconds);
  }

  private QueuedOffer offer(String clientId, String filter, Instant issuedAt, long seconds)
      throws FormatException {
    return new QueuedOffer(
        Offer.create(
            signer,
            clientId,
            KEY,
            issuedAt,
            NOW.plusSeconds(seconds),
            List.of(TopicFilter.of(filter))),
        Names.principalOf(clientId),
        7,
        "token");
  }

  @Test
  void publisherThatReturnsGetsOnlyTheChanges() throws Exception {
    queue.put(offer("a", "x", 60));
    queue.put(offer("b", "x", 60));
    queue.put(offer("c", "x", 60));
    long seen = queue.revision();
    queue.put(offer("a", "y", 60));
    queue.withdraw("b", any -> true);
    assertThat(queue.after(seen, 10))
        .map(entry -> entry.offer().clientId() + entry.filters().toList() + entry.withdrawn())
        .containsExactly("a[y, x]false", "b[x]true");
    assertThat(Stream.of("a", "b", "c").map(clientId -> queue.isAskedFor(clientId, "x")))
        .containsExactly(false, false, true);
  }

  @Test
  void ownerDisplacesOnlyItsOwnOffers() throws Exception {
    queue.put(offer("other", "x", 60));
    for (int i = 0; i <= OfferQueue.MAX_ENTRIES_PER_OWNER; i++) {
      queue.put(offer("greedy:" + i, "x", 60));
    }
    assertThat(
            Stream.of("other", "greedy:0", "greedy:1")
                .map(clientId -> queue.isAskedFor(clientId, "x")))
        .containsExactly(true, false, true);
    for (int i = 0; i < 30; i++) {
      queue.put(offer("greedy:large" + i, "x".repeat(60_000), 60));
    }
    assertThat(
            queue.live().stream()
                .filter(each -> each.owner().equals("greedy"))
                .mapToLong(each -> each.offer().size())
                .sum())
        .isBetween(900_000L, OfferQueue.MAX_BYTES_PER_OWNER);
    assertThat(queue.isAskedFor("other", "x")).isTrue();
  }

  @Test
  void fullQueueDropsWhatHasExpiredAndThenRefuses() throws Exception {
    String large = "x".repeat(60_000);
    long fitting = OfferQueue.MAX_BYTES / offer("n1000", large, 60).offer().size();
    for (int i = 0; i < fitting; i++) {
      queue.put(offer("n" + (1000 + i), large, i == 0 ? 0 : 60));
    }
    queue.put(offer("n2000", large, 60));
    assertThatThrownBy(() -> queue.put(offer("n2001", large, 60)))
        .isInstanceOf(RefusedException.class);
    queue.put(offer("n2000", large, 70));
  }

  @Test
  void liveOffersOutlastARestartAndADamagedFileCostsNothingElse(@TempDir Path dir)
      throws Exception {
    StateFile state = new StateFile(dir.resolve("offers"));
    queue.put(offer("a", "x", 60));
    queue.put(offer("b", "x", 60));
    queue.withdraw("b", any -> true);
    new OfferFile(state, queue).saveIfChanged();
    Files.writeString(state.path(), "AAAA\n", StandardOpenOption.APPEND);
    OfferQueue restarted = new OfferQueue(Clock.fixed(NOW, ZoneOffset.UTC));
    new OfferFile(state, restarted).load();
    assertThat(restarted.live())
        .map(each -> each.offer().clientId() + each.tokenRevision() + each.tokenId())
        .containsExactly("a7token");
    assertThat(restarted.epoch()).isNotEqualTo(queue.epoch());
  }

  @Test
  void displacedOfferIsWithdrawnAndAForgottenWithdrawalStartsAnEpoch() throws Exception {
    Publisher publisher = new Publisher("x");
    queue.put(offer("greedy:0", "x", 60));
    assertThat(publisher.visits()).containsExactly("+greedy:0");
    long epoch = publisher.syncMark.epoch();
    for (int i = 0; i < 20; i++) {
      queue.put(offer("greedy:a" + i, "y".repeat(60_000), 60));
    }
    assertThat(publisher.visits()).containsExactly("-greedy:0");
    assertThat(publisher.syncMark.epoch()).isEqualTo(epoch);
    for (int i = 0; i < 20; i++) {
      queue.put(offer("greedy:b" + i, "y".repeat(60_000), 60));
    }
    assertThat(publisher.visits()).isEmpty();
    assertThat(publisher.syncMark.epoch()).isNotEqualTo(epoch);
  }

  @Test
  void laterOffersHideNoWithdrawalFromThePublishersOfAnEarlierOne() throws Exception {
    Publisher publisher = new Publisher("x");
    queue.put(offer("brief", "x", 60));
    queue.put(offer("moved", "x", 60));
    queue.put(offer("restless", "x", 60));
    assertThat(publisher.visits()).hasSize(3);
    queue.put(offer("brief", "x", 0));
    for (String filter : List.of("y", "z", "w")) {
      queue.put(offer("moved", filter, 60));
      queue.put(offer("restless", filter.repeat(60_000), 60));
    }
    queue.withdraw(null, any -> true);
    assertThat(publisher.visits()).containsExactly("-brief", "-moved", "-restless");
    assertThat(queue.after(0, 10).get(2).replaced()).map(Object::toString).containsExactly("#");
  }

  @Test
  void offerThatPublishersWouldIgnoreCannotDropAFilter() throws Exception {
    queue.put(offer("a", "x", NOW, 60));
    assertThatThrownBy(() -> queue.put(offer("a", "y", NOW, 60)))
        .isInstanceOf(RefusedException.class);
    assertThat(queue.isAskedFor("a", "x")).isTrue();
  }

  @Test
  void changesWaitWhileThePublishersTokenHasExpired() throws Exception {
    Publisher publisher = new Publisher("x");
    queue.put(offer("a", "x", 60));
    publisher.stream.start(publisher.syncMark);
    publisher.live = false;
    queue.withdraw("a", any -> true);
    queue.put(offer("b", "x", 60));
    assertThat(publisher.heard).containsExactly("+a");
    publisher.live = true;
    List.copyOf(publisher.timers).forEach(Runnable::run);
    assertThat(publisher.heard).containsExactly("+a", "-a", "+b");
  }

  @Test
  void eachChangeOfItsOwnersRulesIsNoticedOnceAndLeavesTheOfferStanding() throws Exception {
    Publisher publisher = new Publisher("x");
    queue.put(offer("a", "x", 60));
    publisher.visits();

    queue.notice(null, any -> 8);
    assertThat(publisher.visits()).containsExactly("notice 8", "+a");
    queue.notice(null, any -> 8);
    assertThat(publisher.visits()).isEmpty();
    assertThat(new Publisher("x").visits()).containsExactly("notice 8", "+a");
    queue.put(offer("a", "x", 60));
    assertThat(publisher.visits()).containsExactly("+a");
  }
}

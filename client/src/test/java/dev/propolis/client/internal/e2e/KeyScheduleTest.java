package dev.propolis.client.internal.e2e;

import static dev.propolis.client.internal.e2e.TestPeers.HOUR;
import static dev.propolis.client.internal.e2e.TestPeers.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.PeerSetup;
import dev.propolis.client.internal.support.Events;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.Judge;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.e2e.VerifiedOffer;
import dev.propolis.protocol.internal.e2e.VerifiedRoots;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Who can read what: a publisher's keys and its subscribers', with nothing but this test between
 * them.
 */
class KeyScheduleTest {
  private static final String TOPIC = "e2e/a";
  private static final Bytes RUN = Bytes.copyOf(new byte[16]);

  private final TestPeers peers = new TestPeers();
  private final BlockingQueue<ClientEvent> heard = new LinkedBlockingQueue<>();
  private final Events events = new Events(heard::add);
  private final Publishing publishing = new Publishing(new PublisherKeys(), null, events);
  private final List<Delivery> deliveries = new ArrayList<>();
  private Credentials publisher;
  private long sequence;

  private final class Reader {
    final Credentials credentials;
    final SubscriberKeys keys;
    final Reading reading;
    OwnOffer own;

    Reader(Credentials credentials, Path file) {
      this.credentials = credentials;
      keys = new SubscriberKeys(HOUR, file);
      reading = new Reading(keys, () -> {}, events);
    }

    Reader(String name) throws FormatException {
      this(peers.of(name, "e2e/#", "fast/#"), null);
    }

    Reader offers(String filter, Instant until) throws FormatException {
      own = TestPeers.offer(credentials, credentials.grant().principal(), until, filter);
      keys.add(own);
      publishing.onOffer(credentials.grant().principal(), own.offer().toByteArray());
      return this;
    }

    Reader offers() throws FormatException {
      return offers("#", credentials.grant().expiresAt());
    }

    /** Takes every delivery that has been made for it. */
    Reader collects() {
      deliveries.stream()
          .filter(each -> each.topic().endsWith("/" + credentials.grant().principal()))
          .forEach(each -> reading.onDelivery(each.topic(), each.payload(), credentials));
      return this;
    }

    boolean reads(byte[] record) throws Exception {
      // Asking first spares the wait for a key that will not come.
      return collects().reading.hasKeyFor(TOPIC, record)
          && reading.open(TOPIC, record, credentials).isPresent();
    }

    KeyDelivery.Contents lastKey() throws Exception {
      return KeyDelivery.parse(
              deliveries.stream()
                  .filter(each -> each.topic().endsWith("/" + credentials.grant().principal()))
                  .reduce((first, second) -> second)
                  .orElseThrow()
                  .payload())
          .open(credentials.peers().judge(), own.key())
          .contents();
    }

    VerifiedOffer verifiedOffer() throws Exception {
      return own.offer().verify(credentials.peers().judge(), own.offer().issuedAt());
    }

    void takes(Credentials from, String topic, KeyDelivery.Contents contents) throws Exception {
      reading.onDelivery(
          "control",
          KeyDelivery.create(from.peers().signer(), verifiedOffer(), topic, contents),
          credentials);
    }
  }

  @BeforeEach
  void start() throws FormatException {
    publisher = peers.of("bed", "e2e/#", "fast/#");
  }

  private Provenance next(String origin, Instant sentAt) {
    return new Provenance(false, false, false, origin, RUN, ++sequence, sentAt, null);
  }

  private byte[] publish() {
    return publish(TOPIC);
  }

  private byte[] publish(String topic) {
    assertThat(publishing.review(topic, publisher)).isNull();
    Provenance provenance = next("bed", publisher.time().earliest());
    for (Delivery next; (next = publishing.nextDelivery(topic, provenance, publisher)) != null; ) {
      deliveries.add(next);
    }
    return publishing.seal(topic, provenance, Content.EMPTY).finish();
  }

  private void assertHeard(ClientEvent.Kind kind, String words) throws InterruptedException {
    ClientEvent event = heard.poll(1, TimeUnit.MINUTES);
    assertThat(event.kind()).as("%s", event).isEqualTo(kind);
    assertThat(event.toString()).contains(words);
  }

  private static KeyDelivery.Contents contents(PayloadKey key, SigningKey messageKey) {
    return new KeyDelivery.Contents(
        key, RUN, 1, messageKey == null ? null : messageKey.verifyingKey());
  }

  @Test
  void joinRatchetsTheKeyAndCostsOneDelivery() throws Exception {
    Reader first = new Reader("first").offers();
    byte[] before = publish();
    Reader second = new Reader("second").offers();
    byte[] after = publish();
    publish();
    assertThat(deliveries).hasSize(2);
    assertThat(
            List.of(
                first.reads(after), first.reads(before), second.reads(after), second.reads(before)))
        .containsExactly(true, true, true, false);
    assertThatThrownBy(
            () ->
                E2eRecord.parse(before)
                    .open(
                        TOPIC,
                        new EnvelopeOpener(second.lastKey().key().secret()),
                        second.lastKey().messageKey(),
                        new VerifiedRoots()))
        .isInstanceOf(NotAuthenticException.class);
  }

  @Test
  void withdrawalStartsAChainThatTheLeaverCannotFollow() throws Exception {
    Reader stays = new Reader("stays").offers();
    Reader leaves = new Reader("leaves").offers();
    assertThat(leaves.reads(publish())).isTrue();
    publishing.onOffer("leaves", new byte[0]);
    byte[] later = publish();
    assertThat(List.of(stays.reads(later), leaves.reads(later))).containsExactly(true, false);
    assertThat(stays.lastKey().key().secret().reveal())
        .isNotEqualTo(leaves.lastKey().key().secret().reveal());
  }

  @Test
  void rightLapsesByThePublishersOwnClockWhateverTheBrokerRepeats() throws Exception {
    publish();
    Reader brief = new Reader("brief").offers("#", publisher.time().latest().plusSeconds(600));
    byte[] first = publish();
    assertThat(brief.reads(first)).isTrue();
    peers.skip(Duration.between(publisher.time().earliest(), brief.own.offer().expiresAt()));
    assertThat(brief.reads(publish())).isFalse();
    publishing.onOffer("brief", brief.own.offer().toByteArray());
    assertThat(brief.reads(publish())).isFalse();
  }

  @Test
  void offerCannotOutlastItsGrant() throws Exception {
    Reader expired =
        new Reader(peers.of("old", SigningKey.generate(), "broker", NOW.minus(HOUR), "e2e/#"), null)
            .offers("#", NOW.plus(HOUR));
    publish();
    assertThat(deliveries).as("for %s", expired.credentials).isEmpty();
  }

  @Test
  void successorUnderAnotherKeyShutsItsPredecessorOut() throws Exception {
    Reader stolen = new Reader("nurse").offers();
    assertThat(stolen.reads(publish())).isTrue();
    Reader successor =
        new Reader(
                peers.of("nurse", SigningKey.generate(), "broker", NOW.plusMillis(1), "e2e/#"),
                null)
            .offers();
    publish();
    publishing.onOffer("nurse", stolen.own.offer().toByteArray());
    byte[] later = publish();
    assertThat(List.of(successor.reads(later), stolen.reads(later))).containsExactly(true, false);
  }

  @Test
  void chainEndsAtItsLastStep() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] record = publish();
    for (int i = 0; i < PayloadKey.LAST_STEP; i++) {
      deliveries.get(0).undo().run();
      record = publish();
    }
    deliveries.subList(1, deliveries.size()).clear();
    assertThat(E2eRecord.parse(record).step()).isEqualTo(PayloadKey.LAST_STEP);
    assertThat(reader.reads(record)).isTrue();
    deliveries.get(0).undo().run();
    byte[] next = publish();
    assertThat(E2eRecord.parse(next).chain()).isNotEqualTo(E2eRecord.parse(record).chain());
    assertThat(reader.reads(next)).isTrue();
  }

  @Test
  void renewalBringsAKeyUnderTheNewGrant() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] before = publish();
    publisher = peers.of("bed", "e2e/#");
    assertThat(E2eRecord.parse(publish()).chain()).isNotEqualTo(E2eRecord.parse(before).chain());
    publisher = new TestPeers().of("bed", "e2e/#");
    assertThat(reader.reads(publish())).as("after the root key is replaced").isFalse();
    assertThat(deliveries).hasSize(2);
  }

  @Test
  void keyGoesOnlyToAnAuthenticOfferWithTheRight() throws Exception {
    Credentials nurse = peers.of("nurse", "e2e/#");
    Map<String, byte[]> forged = new LinkedHashMap<>();
    forged.put(
        "not certified by the root", TestPeers.offer(new TestPeers().of("nurse", "e2e/#"), "#"));
    forged.put(
        "another broker",
        TestPeers.offer(peers.of("nurse", SigningKey.generate(), "other", NOW, "e2e/#"), "#"));
    forged.put(
        "another peer's Client Identifier",
        TestPeers.offer(peers.of("mallory", "e2e/#"), "nurse", NOW.plus(HOUR), "#")
            .offer()
            .toByteArray());
    forged.put("another client's", TestPeers.offer(peers.of("mallory", "e2e/#"), "#"));
    forged.put(
        "an hour ahead",
        TestPeers.offer(
            peers.of("nurse", SigningKey.generate(), "broker", NOW.plus(HOUR).plus(HOUR), "e2e/#"),
            "#"));
    byte[] otherKey = TestPeers.offer(nurse, "#");
    otherKey[otherKey.length - 100] ^= 1;
    forged.put("not signed", otherKey);
    for (Map.Entry<String, byte[]> each : forged.entrySet()) {
      publishing.onOffer("nurse", each.getValue());
      publish();
      assertHeard(ClientEvent.Kind.FORGED, each.getKey());
    }
    publishing.onOffer("cook", TestPeers.offer(peers.of("cook", "e2e/b"), "#"));
    publishing.onOffer("nurse", TestPeers.offer(nurse, "e2e/b"));
    publish();
    assertHeard(ClientEvent.Kind.PEER_REFUSED, "cook");
    assertThat(deliveries).isEmpty();
  }

  @Test
  void keyIsTakenOnlyFromAPublisherWithTheRight() throws Exception {
    Reader reader = new Reader("reader").offers("e2e/a", NOW.plus(HOUR));
    PayloadKey key = PayloadKey.generate();
    KeyDelivery.Contents contents = contents(key, SigningKey.generate());
    reader.takes(new TestPeers().of("bed", "e2e/#"), TOPIC, contents);
    assertHeard(ClientEvent.Kind.FORGED, "root");
    reader.takes(
        peers.of("bed", SigningKey.generate(), "broker", NOW.minus(HOUR), "e2e/#"),
        TOPIC,
        contents);
    assertHeard(ClientEvent.Kind.FORGED, "expired before");
    reader.takes(peers.of("bed", "e2e/b"), TOPIC, contents);
    assertHeard(ClientEvent.Kind.PEER_REFUSED, "bed");
    reader.takes(publisher, "e2e/b", contents);
    assertHeard(ClientEvent.Kind.PEER_REFUSED, "bed");
    assertThat(
            reader.reads(
                new E2eRecord.Sealer(key, null).seal(TOPIC, next("bed", NOW), Content.EMPTY)))
        .isFalse();
  }

  @Test
  void recordIsHeldToItsKeysOriginFormAndExpiry() throws Exception {
    Reader reader = new Reader("reader").offers();
    PayloadKey key = PayloadKey.generate();
    SigningKey signing = SigningKey.generate();
    reader.takes(publisher, TOPIC, contents(key, signing));
    E2eRecord.Sealer sealer = new E2eRecord.Sealer(key, signing);
    assertThat(reader.reads(sealer.seal(TOPIC, next("bed", NOW), Content.EMPTY))).isTrue();
    assertThat(reader.reads(sealer.seal(TOPIC, next("doctor", NOW), Content.EMPTY))).isFalse();
    assertThatThrownBy(
            () ->
                reader.reads(
                    sealer.seal(TOPIC, next("bed", NOW.plus(HOUR).plusMillis(1)), Content.EMPTY)))
        .hasMessageContaining("had expired");
    assertThatThrownBy(
            () ->
                reader.reads(
                    new E2eRecord.Sealer(key, null).seal(TOPIC, next("bed", NOW), Content.EMPTY)))
        .hasMessageContaining("announced");
    assertThatThrownBy(
            () ->
                reader.reads(
                    new E2eRecord.Sealer(key, SigningKey.generate())
                        .seal(TOPIC, next("bed", NOW), Content.EMPTY)))
        .hasMessageContaining("not signed by its publisher");
    assertThatThrownBy(
            () ->
                reader.reading.open(
                    TOPIC,
                    sealer.seal(TOPIC, next("bed", NOW), Content.EMPTY),
                    new TestPeers().of("reader", "#")))
        .hasMessageContaining("root");
  }

  @Test
  void onlyPolicyChoosesTheUnsignedForm() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] fast = publish("fast/a");
    assertThat(E2eRecord.parse(fast).isSigned()).isFalse();
    assertThat(reader.collects().reading.open("fast/a", fast, reader.credentials)).isPresent();
    assertThat(E2eRecord.parse(publish("fast/signed")).isSigned()).isTrue();
    PayloadKey key = PayloadKey.generate();
    reader.takes(publisher, TOPIC, contents(key, null));
    assertThatThrownBy(
            () ->
                reader.reads(
                    new E2eRecord.Sealer(key, null).seal(TOPIC, next("bed", NOW), Content.EMPTY)))
        .hasMessageContaining("needs signatures");
  }

  @Test
  void messageThatOvertakesItsKeyWaitsForIt() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] record = publish();
    reader.reading.noteDelivery(new byte[] {1});
    reader.reading.noteDelivery(deliveries.get(0).payload());
    assertThat(reader.reading.open(TOPIC, record, reader.credentials)).isPresent();
  }

  @Test
  void keyThatWasOvertakenAndCannotBeSavedIsReported(@TempDir Path dir) throws Exception {
    Path file = dir.resolve("keys");
    Reader reader = new Reader(peers.of("reader", "e2e/#"), file).offers();
    byte[] record = publish();
    Files.delete(file);

    reader.reading.noteDelivery(deliveries.get(0).payload());
    assertThat(reader.reading.open(TOPIC, record, reader.credentials)).isPresent();
    reader.collects();

    assertHeard(ClientEvent.Kind.KEY_EXCHANGE_FAILED, file.toString());
  }

  @Test
  void waitingForKeysTakesATenthOfTheTime() {
    AtomicLong nanos = new AtomicLong();
    Patience patience = new Patience(nanos::get);
    nanos.set(patience.begin());
    patience.end();
    assertThat(nanos.getAndAdd(1000)).isEqualTo(1_000_000_000);
    assertThat(patience.begin() - nanos.get()).isEqualTo(100);
  }

  @Test
  void keyFileOutlastsARestartAndATornEntry(@TempDir Path dir) throws Exception {
    Path file = dir.resolve("keys");
    Reader before = new Reader(peers.of("reader", "e2e/#"), file).offers();
    byte[] record = publish();
    before.collects();
    byte[] whole = Files.readAllBytes(file);
    before.collects();
    assertThat(file).as("after a replayed delivery").hasBinaryContent(whole);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(new Reader(before.credentials, file).reading.hasKeyFor(TOPIC, record)).isTrue();

    Files.write(file, Arrays.copyOf(whole, whole.length - 20));
    Reader afterCrash = new Reader(before.credentials, file);
    assertThat(afterCrash.reading.hasKeyFor(TOPIC, record)).isFalse();
    assertThat(afterCrash.reads(record)).isTrue();
    assertThat(file).hasBinaryContent(whole);

    whole[whole.length - 20] ^= 1;
    Files.write(file, whole);
    assertThatThrownBy(() -> new SubscriberKeys(HOUR, file))
        .hasMessageContainingAll(file.toString(), "damaged");
  }

  @Test
  void secretsGoOnceNoMessageCanNeedThem() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] record = publish();
    assertThat(reader.reads(record)).isTrue();
    Credentials later =
        peers.of(
            "reader", SigningKey.generate(), "broker", NOW.plus(HOUR.multipliedBy(3)), "e2e/#");
    reader.keys.add(TestPeers.offer(later, "reader", later.grant().expiresAt(), "#"));
    assertThat(reader.keys.offer(reader.own.offer().hash())).isEmpty();
    assertThat(reader.reading.hasKeyFor(TOPIC, record)).isFalse();
  }

  @Test
  void floodOfOffersIsBoundedAndReported() throws Exception {
    for (int i = 0; i < 600; i++) {
      publishing.onOffer("junk" + i, new byte[60_000]);
    }
    Reader reader = new Reader("reader").offers();
    byte[] record = publish();
    assertHeard(ClientEvent.Kind.KEY_EXCHANGE_FAILED, "32 MiB");
    assertThat(reader.reads(record)).isTrue();
  }

  @Test
  void floodOfOffersWashesNoWithdrawalAway() throws Exception {
    Reader leaves = new Reader("leaves").offers();
    assertThat(leaves.reads(publish())).isTrue();
    publishing.onOffer("leaves", new byte[0]);
    for (int i = 0; i < 10_000; i++) {
      publishing.onOffer("junk" + i, new byte[0]);
    }
    assertThat(leaves.reads(publish())).isFalse();
  }

  @Test
  void laterOfferEndsItsPredecessorThoughItHasExpired() throws Exception {
    SigningKey key = SigningKey.generate();
    Reader reader =
        new Reader(peers.of("nurse", key, "broker", NOW.minusSeconds(60), "e2e/#"), null).offers();
    assertThat(reader.reads(publish())).isTrue();
    new Reader(peers.of("nurse", key, "broker", NOW.minusSeconds(30), "e2e/#"), null)
        .offers("#", NOW.minusSeconds(29));
    assertThat(reader.reads(publish())).isFalse();
  }

  @Test
  void offerThatWasWithdrawnWhileThePublisherWasAwayGetsNoMoreKeys() throws Exception {
    Reader stays = new Reader("stays").offers();
    Reader leaves = new Reader("leaves").offers();
    publish();
    Reader neverServed = new Reader("unserved").offers();
    for (long epoch : new long[] {0, 7, 9}) {
      reconnect(epoch, stays);
      byte[] record = publish();
      assertThat(List.of(stays.reads(record), leaves.reads(record), neverServed.reads(record)))
          .as("under epoch %d", epoch)
          .containsExactly(true, false, false);
      leaves.offers();
      assertThat(leaves.reads(publish())).isTrue();
    }
    reconnect(9);
    assertThat(leaves.reads(publish())).as("when only changes are sent").isTrue();
  }

  private void reconnect(long brokersEpoch, Reader... listed) {
    SyncMark request = publishing.requestForClientHello(publisher);
    publishing.onConnected(true);
    for (Reader each : listed) {
      publishing.onOffer(each.own.offer().clientId(), each.own.offer().toByteArray());
    }
    publishing.onSyncMark(new SyncMark(request.nonce(), brokersEpoch, 0));
  }

  @Test
  void publisherFillsNeitherMemoryNorTheKeyFile(@TempDir Path dir) throws Exception {
    Path file = dir.resolve("keys");
    SubscriberKeys keys = new SubscriberKeys(HOUR, file, 200_000);
    Reader reader = new Reader("reader").offers();
    keys.add(reader.own);
    Reading reading = new Reading(keys, () -> {}, events);
    byte[] honest = publish();
    reading.onDelivery("control", deliveries.get(0).payload(), reader.credentials);
    Credentials greedy = peers.of("greedy", "fast/#");
    String topic = "fast/" + "x".repeat(60_000);
    List<byte[]> records = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      PayloadKey key = PayloadKey.generate();
      reading.onDelivery(
          "control",
          KeyDelivery.create(
              greedy.peers().signer(), reader.verifiedOffer(), topic, contents(key, null)),
          reader.credentials);
      records.add(new E2eRecord.Sealer(key, null).seal(topic, next("greedy", NOW), Content.EMPTY));
    }
    assertThat(records.stream().filter(record -> reading.hasKeyFor(topic, record)))
        .containsExactlyElementsOf(records.subList(9, 12));
    assertThat(Files.size(file)).isLessThan(400_000);
    assertThat(new Reader(reader.credentials, file).reading.hasKeyFor(TOPIC, honest)).isTrue();
  }

  @Test
  void offerBeyondItsLimitsIsMalformed() {
    assertThatThrownBy(
            () ->
                TestPeers.offer(publisher, "bed", NOW.plus(Offer.MAX_LIFETIME).plusMillis(1), "#"))
        .hasMessageContaining("31 days");
    assertThatThrownBy(
            () ->
                Offer.create(
                    publisher.peers().signer(), "bed", OfferKey.generate(), NOW, NOW, List.of()))
        .hasMessageContaining("1 to 256 filters");
  }

  @Test
  void recordIsNeitherPlainNorRetainedNorBeyondTheLastStep() throws Exception {
    Reader reader = new Reader("reader");
    assertThatThrownBy(() -> reader.reading.open(TOPIC, new byte[200], reader.credentials))
        .isInstanceOf(NotAuthenticException.class);
    PayloadKey key = PayloadKey.generate();
    byte[] retained =
        new E2eRecord.Sealer(key, null)
            .seal(
                TOPIC, new Provenance(true, false, false, "bed", RUN, 1, NOW, null), Content.EMPTY);
    assertThatThrownBy(() -> E2eRecord.parse(retained)).hasMessageContaining("retained");
    byte[] beyond =
        new E2eRecord.Sealer(
                new PayloadKey(key.chain(), PayloadKey.LAST_STEP + 1, key.secret()), null)
            .seal(TOPIC, next("bed", NOW), Content.EMPTY);
    assertThatThrownBy(() -> E2eRecord.parse(beyond)).hasMessageContaining("beyond 1023");
  }

  @Test
  void deliveryCannotBeSignedAgainByAnotherPublisher() throws Exception {
    Reader reader = new Reader("reader").offers();
    publish();
    byte[] genuine = deliveries.get(0).payload();
    SigningKey key = SigningKey.generate();
    Signer thief = peers.of("thief", key, "broker", NOW, "e2e/#").peers().signer();
    byte[] own = KeyDelivery.create(thief, reader.verifiedOffer(), TOPIC, reader.lastKey());
    int signatureSize = Short.BYTES + thief.signatureSize();
    int sealedSize = 32 + 88;
    byte[] unsigned = Arrays.copyOf(own, own.length - signatureSize);
    System.arraycopy(
        genuine,
        genuine.length - signatureSize - sealedSize,
        unsigned,
        unsigned.length - sealedSize,
        sealedSize);
    byte[] stolen =
        new WireWriter()
            .bytes(unsigned)
            .bytes16(key.sign(TrailingSignature.signedForm(unsigned)))
            .toByteArray();
    assertThatThrownBy(
            () -> KeyDelivery.parse(stolen).open(publisher.peers().judge(), reader.own.key()))
        .hasMessageContaining("not sealed by its signer");
  }

  @Test
  void lostDeliveryIsNotMadeAgainForOneWhoHasLeft() throws Exception {
    Reader leaves = new Reader("leaves").offers();
    publish();
    publishing.onOffer("leaves", new byte[0]);
    publish();
    deliveries.get(0).undo().run();
    assertThat(leaves.reads(publish())).isFalse();
  }

  @Test
  void keyFollowsItsPublishersRightAtEachRenewal() throws Exception {
    Reader reader = new Reader("reader").offers();
    byte[] record = publish();
    assertThat(reader.reads(record)).isTrue();
    Credentials old = reader.credentials;
    Judge stricter =
        credential -> {
          Peer peer = old.peers().judge().judge(credential);
          return new Peer(peer.name(), peer.key(), peer.expiresAt(), (action, topic) -> false);
        };
    Credentials renewed =
        new Credentials(
            old.access(),
            old.grant(),
            old.time(),
            old.sealing(),
            null,
            new PeerSetup(old.peers().signer(), stricter, old.peers().offersLastUntil()));
    assertThatThrownBy(() -> reader.reading.open(TOPIC, record, renewed))
        .hasMessageContaining("may no longer publish");
  }

  @ParameterizedTest
  @CsvSource({"1800, 0", "0, 1800"})
  void recordIsNotDatedBeforeThePublishersRightOrTheReadersEvenAfterARestart(
      long publisherSince, long readerSince, @TempDir Path dir) throws Exception {
    Credentials bed =
        peers.of("bed", SigningKey.generate(), "broker", NOW.plusSeconds(publisherSince), "e2e/#");
    Credentials nurse =
        peers.of("nurse", SigningKey.generate(), "broker", NOW.plusSeconds(readerSince), "e2e/#");
    PayloadKey key = PayloadKey.generate();
    SigningKey signing = SigningKey.generate();
    E2eRecord.Sealer sealer = new E2eRecord.Sealer(key, signing);
    Reader reader = new Reader(nurse, dir.resolve("keys")).offers();
    reader.takes(bed, TOPIC, contents(key, signing));

    for (Reader each : List.of(reader, new Reader(nurse, dir.resolve("keys")))) {
      assertThat(each.reads(sealer.seal(TOPIC, next("bed", NOW.plusSeconds(1771)), Content.EMPTY)))
          .isTrue();
      assertThatThrownBy(
              () ->
                  each.reads(sealer.seal(TOPIC, next("bed", NOW.plusSeconds(1769)), Content.EMPTY)))
          .hasMessageContaining("dated before the right");
    }
  }

  @Test
  void peerMayHaveAnyPrintableNameButNotAnothersClientIdentifier() throws Exception {
    Credentials pump = peers.of("aa:Küche 1", "e2e/#");
    publishing.onOffer(
        "aa:K", TestPeers.offer(pump, "aa:K", NOW.plus(HOUR), "#").offer().toByteArray());
    publish();
    assertHeard(ClientEvent.Kind.FORGED, "another peer's Client Identifier");

    String own = "aa%3AK%C3%BCche%201:1";
    publishing.onOffer(own, TestPeers.offer(pump, own, NOW.plus(HOUR), "#").offer().toByteArray());
    publish();
    assertThat(deliveries).map(Delivery::topic).containsExactly(ControlTopics.KEYS + own);
    assertThatThrownBy(() -> peers.of("a\u202eb", "e2e/#")).hasMessageContaining("printable");
  }
}

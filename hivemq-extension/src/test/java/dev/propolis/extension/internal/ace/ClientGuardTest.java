package dev.propolis.extension.internal.ace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.extension.internal.broker.FakeMessage;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.feed.Author;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.Unchecked;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.RecordReturn;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientGuardTest extends InProcessBroker {
  private static final String GROUP = "desks/#";

  private ClientGuard guard;

  private void connect() throws Exception {
    guard = new ClientGuard(connection, Unchecked.token(token("desk")), resourceServer);
    resourceServer.connections().add(guard);
    assertThat(guard.onConnect(null).join()).isEmpty();
    guard.onAdmitted();
    connection.runTasks();
  }

  private String publish(FakeMessage message) {
    guard.onPublish(message);
    connection.runTasks();
    return message.outcome;
  }

  private String deliver(FakeMessage message) {
    guard.onDelivery(message);
    connection.runTasks();
    return message.outcome;
  }

  private byte[] record(String origin) {
    return new E2eRecord.Sealer(PayloadKey.generate(), SigningKey.generate())
        .seal(
            "e2e/a",
            new Provenance(
                false, false, false, origin, Bytes.copyOf(new byte[16]), 1, clock.instant(), null),
            Content.EMPTY);
  }

  /** Returns whether the broker says that it has taken the record back. */
  private boolean giveBack(byte[] record) throws FormatException {
    assertThat(
            publish(
                new FakeMessage(
                    ControlTopics.SYNC + "desk",
                    new RecordReturn(RecordReturn.idOf(record), false).toByteArray())))
        .isEqualTo("consumed");
    return RecordReturn.parse(connection.sent.remove(0).getValue()).taken();
  }

  @ParameterizedTest
  @CsvSource({
    "ward/a, accepted",
    "ward/billing, refused out_of_scope",
    "elsewhere, refused out_of_scope",
    "sealed/a, refused bad_envelope",
    "e2e/a, refused bad_envelope",
    "propolis-e2e/offers/other, refused out_of_scope"
  })
  void plaintextPassesOnlyOnAPlainTopicOfTheToken(String topic, String outcome) throws Exception {
    connect();
    assertThat(publish(new FakeMessage(topic))).isEqualTo(outcome);
  }

  @Test
  void e2eRecordMustBeThePublishersOwn() throws Exception {
    connect();
    assertThat(
            Stream.of("desk", "other")
                .map(origin -> publish(new FakeMessage("e2e/a", record(origin)))))
        .containsExactly("accepted", "refused bad_envelope");
  }

  @Test
  void expiredTokenRefusesPublishesAndLeavesDeliveriesQueued() throws Exception {
    connect();
    clock.advance(Duration.ofHours(1));

    assertThat(publish(new FakeMessage("ward/a"))).isEqualTo("refused token_expired");
    assertThat(connection.isOpen()).as("it may still re-authenticate").isTrue();
    assertThat(deliver(new FakeMessage("ward/a"))).isEqualTo("kept queued");
    assertThat(connection.closedWith.reason()).isEqualTo(RefusalReason.TOKEN_EXPIRED);
  }

  @Test
  void feedNarrowsALiveToken() throws Exception {
    connect();
    announce(holding("ward/a"));

    assertThat(List.of(publish(new FakeMessage("ward/a")), publish(new FakeMessage("ward/b"))))
        .containsExactly("accepted", "refused policy_changed");
    assertThat(List.of(deliver(new FakeMessage("ward/a")), deliver(new FakeMessage("ward/b"))))
        .containsExactly("sent", "skipped");
  }

  @Test
  void revocationEndsAnIdleConnectionWithoutItsWill() throws Exception {
    connection.will = new FakeMessage("ward/state");
    connect();
    announce(revoked("desk"));
    guard.onClosed();

    assertThat(connection.closedWith.reason()).isEqualTo(RefusalReason.CLIENT_REVOKED);
    assertThat(connection.willIsWithheld).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"elsewhere", "e2e/state", "propolis-e2e/keys/other"})
  void willIsHeldToTheToken(String topic) {
    connection.will = new FakeMessage(topic);
    assertThatThrownBy(this::connect).isInstanceOf(RefusedException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ward/billing", "elsewhere", "sealed/a"})
  void groupKeepsWhatOnlyThisMemberMayNotHave(String topic) throws Exception {
    connect();
    FakeMessage message = new FakeMessage(topic).inGroup(GROUP);
    message.sealedProperty = topic.startsWith("sealed") ? SealedMqtt.SEALED_VERSION : null;

    assertThat(deliver(message)).isEqualTo("skipped");
    assertThat(queues.setAside).containsExactly(message);
  }

  @Test
  void groupLosesWhatNobodyMayHave() throws Exception {
    connect();
    announce(revoked("bed"));
    FakeMessage revoked = new FakeMessage("ward/a").inGroup(GROUP);
    revoked.author = Author.ofQueued(token("bed")).encode();

    assertThat(List.of(deliver(revoked), deliver(new FakeMessage("e2e/plaintext").inGroup(GROUP))))
        .containsOnly("skipped");
    assertThat(queues.setAside).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void memberCanGiveBackOnlyAGroupsRecordThatItHasJustBeenSentAndOnlyOnce(int qos)
      throws Exception {
    connect();
    FakeMessage unreadable = new FakeMessage("e2e/a", record("bed")).inGroup(GROUP);
    FakeMessage done = new FakeMessage("e2e/a", record("bed")).inGroup(GROUP);
    FakeMessage own = new FakeMessage("e2e/a", record("bed"));
    Stream.of(unreadable, done, own).forEach(each -> each.qos = qos);
    connection.timers.clear();
    deliver(done);
    done.acknowledged.complete(null);
    connection.timers.forEach(Runnable::run);
    assertThat(List.of(deliver(unreadable), deliver(own))).containsOnly("sent");

    assertThat(
            List.of(
                giveBack(record("bed")),
                giveBack(own.payload()),
                giveBack(done.payload()),
                giveBack(unreadable.payload()),
                giveBack(unreadable.payload())))
        .containsExactly(false, false, false, true, false);
    assertThat(queues.setAside).containsExactly(unreadable);
  }

  @Test
  void recordFromUnderAnEarlierGrantMustBeSealedAgainOnceItIsOld() throws Exception {
    byte[] earlier = record("desk");
    clock.advance(Duration.ofSeconds(59));
    connect();
    byte[] current = record("desk");
    assertThat(publish(new FakeMessage("e2e/a", earlier))).isEqualTo("accepted");

    clock.advance(Duration.ofMinutes(10));

    assertThat(publish(new FakeMessage("e2e/a", earlier))).isEqualTo("refused stale_key");
    assertThat(publish(new FakeMessage("e2e/a", current))).isEqualTo("accepted");
  }

  @Test
  void stockClientIsNotTurnedAwayOverARecord() throws Exception {
    connect();
    guard.setOutdated();

    assertThat(deliver(new FakeMessage("e2e/a", record("bed")))).isEqualTo("sent");
  }

  @ParameterizedTest
  @CsvSource({"e2e/a, protected_topic", "e2e/#, protected_topic", "$share/g/e2e/a, out_of_scope"})
  void subscriptionToE2eTopicsIsRefusedOnlyToAClientThatCanMakeNoOffer(String filter, String reason)
      throws Exception {
    PacketGuard.Requested requested = new PacketGuard.Requested(filter, 1, false);
    TokenClaims usual = token("desk");
    guard = new ClientGuard(connection, Unchecked.token(usual), resourceServer);
    guard.setOutdated();
    assertThat(guard.refuseSubscription(requested)).isNull();

    TokenClaims stock =
        new TokenClaims(
            usual.issuer(),
            usual.audience(),
            usual.subject(),
            usual.id(),
            usual.issuedAt(),
            usual.expiresAt(),
            usual.confirmation(),
            usual.policy(),
            usual.revision(),
            usual.cnonce(),
            true,
            0);
    guard = new ClientGuard(connection, Unchecked.token(stock), resourceServer);
    Refusal refusal = guard.refuseSubscription(requested);

    assertThat(refusal.reason().label()).isEqualTo(reason);
    assertThat(refusal.cause()).contains("propolis proxy");
    assertThat(guard.refuseSubscription(new PacketGuard.Requested("ward/a", 1, false))).isNull();
  }

  @Test
  void revocationReachesTheMessagesOfANameWithASpace() throws Exception {
    connect();
    FakeMessage message = new FakeMessage("ward/a");
    message.author = Author.ofQueued(token("bed 1")).encode();
    FakeMessage later = new FakeMessage("ward/a");
    later.author = message.author;
    assertThat(deliver(message)).isEqualTo("sent");

    announce(revoked("bed 1"));

    assertThat(deliver(later)).isEqualTo("skipped");
  }
}

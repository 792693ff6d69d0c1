package dev.propolis.it.feed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.SUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes at the authorization server reach what already holds a token, or was sent under one. */
@ExtendWith(SharedStack.class)
class RevocationIT {
  private static final byte[] NONE = new byte[0];

  private static TestStack stack;
  private static Principal nurse;

  @BeforeAll
  static void addNurse(TestStack shared) throws Exception {
    stack = shared;
    nurse = stack.add("rv-nurse", "rv/#", "sealed/rv/#");
  }

  private static RawClient nurse(String suffix) throws Exception {
    return new RawClient(stack).admitted("rv-nurse:" + suffix, nurse.token());
  }

  @Test
  void revokedIdleSubscriberIsDisconnectedAndItsTokenIsDead() throws Exception {
    Principal user = stack.add("rv-idle", "rv/idle");
    Principal.Token token = user.token();
    try (RawClient idle = new RawClient(stack).admitted("rv-idle", token).subscribed("rv/idle");
        RawClient again = new RawClient(stack)) {
      user.revoke();

      idle.read().refuses(DISCONNECT, RefusalReason.CLIENT_REVOKED);
      again.connect("rv-idle", token, NONE, null).refuses(CONNACK, RefusalReason.CLIENT_REVOKED);
      assertThat(stack.brokerLog())
          .contains("\"disconnected\",\"client_id\":\"rv-idle\",\"reason\":\"client_revoked\"");
    }
  }

  @Test
  void revocationBetweenTheChallengeAndItsAnswerCounts() throws Exception {
    Principal user = stack.add("rv-slow", "rv/slow");
    Principal.Token token = user.token();
    try (RawClient raw = new RawClient(stack)) {
      Packets.Packet challenge =
          raw.exchange(
              Packets.connect(
                  "rv-slow",
                  Packets.authentication("ace", AuthenticationData.askingForChallenge(token.jwt())),
                  null));
      user.revoke();
      stack.awaitFeed();

      raw.answer(challenge, token).refuses(CONNACK, RefusalReason.CLIENT_REVOKED);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jwt", "opaque"})
  void revokedTokenEndsItsConnectionAndItsRetainedMessagesOnly(String format) throws Exception {
    String topic = "rv/token-" + format;
    Principal user = stack.add("rv-" + format, topic + "/#");
    Principal.Token token = user.token("propolis_token_format=" + format);
    try (RawClient revoked = new RawClient(stack);
        RawClient other = user.connectRaw().subscribed(topic + "/will");
        RawClient again = new RawClient(stack)) {
      revoked
          .connect(user.name(), token, NONE, new Packets.Will(topic + "/will", utf8("gone"), NONE))
          .is(CONNACK, 0);
      revoked.publishes(topic + "/state", "old", true);
      user.post("/revoke", "token=" + token.jwt());

      revoked.read().refuses(DISCONNECT, RefusalReason.TOKEN_REVOKED);
      assertThat(other.receive()).isEqualTo("gone");
      again.connect(user.name(), token, NONE, null).refuses(CONNACK, RefusalReason.TOKEN_REVOKED);
      assertNothingRetained(topic + "/state");
    }
  }

  @Test
  void secretResetEndsEveryOlderToken() throws Exception {
    try (RawClient raw = stack.add("rv-reset", "rv/reset").connectRaw()) {
      stack.api("POST", "/clients/rv-reset/secret");

      raw.read().refuses(DISCONNECT, RefusalReason.TOKEN_REVOKED);
    }
  }

  @Test
  void willOfARevokedClientIsNotPublishedAndReplacesNothing() throws Exception {
    Principal device = stack.add("rv-will", "rv/will");
    try (RawClient watcher = nurse("will");
        RawClient raw = new RawClient(stack)) {
      watcher.publishes("rv/will", "the nurse's", true);
      raw.connect(
              "rv-will",
              device.token(),
              NONE,
              new Packets.Will("rv/will", utf8("offline"), NONE).retained())
          .is(CONNACK, 0);
      device.revoke();
      raw.read().refuses(DISCONNECT, RefusalReason.CLIENT_REVOKED);
      stack.awaitFeed();

      assertThat(watcher.subscribed("rv/will").receive()).isEqualTo("the nurse's");
      assertThat(stack.brokerLog()).contains("\"will_withheld\",\"client_id\":\"rv-will\"");
    }
  }

  @Test
  void delayedWillOfAClientRevokedMeanwhileIsNotDelivered() throws Exception {
    Principal device = stack.add("rv-delayed", "rv/delayed");
    byte[] eightSeconds = {0x18, 0, 0, 0, 8};
    try (RawClient watcher = nurse("delayed").subscribed("rv/delayed");
        RawClient publisher = nurse("delayed-sentinel")) {
      try (RawClient raw = new RawClient(stack).resuming()) {
        raw.connect(
                "rv-delayed",
                device.token(),
                NONE,
                new Packets.Will("rv/delayed", utf8("offline"), eightSeconds))
            .is(CONNACK, 0);
        raw.exchange(Packets.publish(0, "forbidden", NONE, NONE))
            .refuses(DISCONNECT, RefusalReason.OUT_OF_SCOPE);
      }
      device.revoke();

      awaitLog("\"session_removed\",\"client_id\":\"rv-delayed\"");
      awaitLog("\"topic\":\"rv/delayed\",\"reason\":\"author_revoked\"");
      publisher.publishes("rv/delayed", "sentinel", false);
      assertThat(watcher.receive()).isEqualTo("sentinel");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rv/author", "sealed/rv/author"})
  void queuedAndRetainedMessagesOfARevokedAuthorAreNotDelivered(String root) throws Exception {
    Principal author = stack.add("rv-author-" + root.length(), root + "/#");
    Collector<ReceivedMessage> messages = new Collector<>();
    PropolisClientBuilder reader =
        nurse
            .builder()
            .clientIdSuffix(author.name())
            .persistentSession(Duration.ofHours(1), messages);
    try (PropolisClient client = Principal.connect(reader)) {
      Collector.subscribe(client, root + "/queued");
    }
    try (PropolisClient client = author.connect()) {
      client.publish(root + "/queued", utf8("open the valve"));
      client.publish(
          Message.builder(root + "/retained").payload(utf8("open the valve")).retain(true).build());
    }
    author.revoke();
    stack.awaitFeed();

    try (PropolisClient client = Principal.connect(reader)) {
      client.subscribe(root + "/retained", Qos.AT_LEAST_ONCE, messages);
      client.publish(root + "/retained", utf8("sentinel"));
      assertThat(text(messages.next())).isEqualTo("sentinel");
    }
  }

  @Test
  void authorThatLosesARightLosesWhatItRetainedAndNotWhatWasAcknowledged() throws Exception {
    Principal author = stack.add("rv-moved");
    String rule = author.rule("allow", "pub", "rv/moved/#");
    new RawClient(stack)
        .resuming()
        .admitted("rv-nurse:moved", nurse.token())
        .subscribed("rv/moved/queued")
        .disconnect();
    try (RawClient raw = new RawClient(stack);
        RawClient reader = new RawClient(stack).resuming()) {
      raw.connect(
              "rv-moved",
              author.token(),
              NONE,
              new Packets.Will("rv/moved/queued", utf8("will"), NONE))
          .is(CONNACK, 0);
      raw.publishes("rv/moved/queued", "reading", false);
      raw.publishes("rv/moved/state", "command", true);
      stack.api("DELETE", rule);
      stack.awaitFeed();

      raw.publish("rv/moved/queued", NONE).refuses(PUBACK, RefusalReason.POLICY_CHANGED);
      assertThat(reader.admitted("rv-nurse:moved", nurse.token()).receive()).isEqualTo("reading");
      assertNothingRetained("rv/moved/state");
    }
    awaitLog("\"will_withheld\",\"client_id\":\"rv-moved\"");
  }

  @Test
  void lostRightEndsItsSubscriptionAndANewOneNeedsOnlyANewToken() throws Exception {
    Principal user = stack.add("rv-shift", "rv/shift/kept");
    String rule = user.rule("allow", "sub", "rv/shift/old");
    Principal.Token token = user.token();
    try (RawClient idle =
            new RawClient(stack)
                .resuming()
                .admitted("rv-shift", token)
                .subscribed("rv/shift/old")
                .subscribed("rv/shift/kept");
        RawClient unaffected = user.connectRaw().subscribed("rv/shift/kept");
        RawClient again = new RawClient(stack).resuming();
        RawClient publisher = nurse("shift")) {
      stack.api("DELETE", rule);
      idle.read().refuses(DISCONNECT, RefusalReason.POLICY_CHANGED);

      user.rule("allow", "sub", "rv/shift/new");
      stack.awaitFeed();
      again.admitted("rv-shift", token);
      again
          .exchange(Packets.subscribe("rv/shift/old"))
          .refuses(SUBACK, RefusalReason.POLICY_CHANGED);
      again.exchange(Packets.subscribe("rv/shift/new")).refuses(SUBACK, RefusalReason.OUT_OF_SCOPE);
      again.reauthenticate(user.token()).is(AUTH, 0);
      again.subscribed("rv/shift/new");
      for (String leaf : List.of("old", "new", "kept")) {
        publisher.publishes("rv/shift/" + leaf, leaf, false);
      }
      assertThat(List.of(again.receive(), again.receive(), unaffected.receive()))
          .containsExactly("new", "kept", "kept");
    }
  }

  @Test
  void queueOfALostRightIsWithheldAndCostsOneConnection() throws Exception {
    Principal user = stack.add("rv-away", "rv/away/kept");
    String rule = user.rule("allow", "sub", "rv/away/old");
    Principal.Token token = user.token();
    new RawClient(stack)
        .resuming()
        .admitted("rv-away", token)
        .subscribed("rv/away/old")
        .subscribed("rv/away/kept")
        .disconnect();
    try (RawClient publisher = nurse("away");
        RawClient first = new RawClient(stack).resuming();
        RawClient second = new RawClient(stack).resuming()) {
      for (int i = 0; i < 200; i++) {
        publisher.publishes("rv/away/old", "secret", false);
      }
      stack.api("DELETE", rule);
      stack.awaitFeed();

      first.admitted("rv-away", token).read().refuses(DISCONNECT, RefusalReason.POLICY_CHANGED);
      publisher.publishes("rv/away/kept", "kept", false);
      assertThat(second.admitted("rv-away", token).receive()).isEqualTo("kept");
      second.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void newDenyRuleSkipsDeliveriesOnTheSameConnection() throws Exception {
    Principal user = stack.add("rv-denied", "rv/denied/#");
    try (RawClient raw = user.connectRaw().subscribed("rv/denied/#");
        RawClient publisher = nurse("denied")) {
      user.rule("deny", "sub", "rv/denied/hr");
      stack.awaitFeed();
      publisher.publishes("rv/denied/hr", "pay", false);
      publisher.publishes("rv/denied/plc", "rpm", false);

      assertThat(raw.receive()).isEqualTo("rpm");
    }
  }

  @Test
  void newProtectionStopsPlaintextUnderOlderTokens() throws Exception {
    Principal user = stack.add("rv-late", "rv-late/#");
    Principal.Token token = user.token();
    try (RawClient publisher = new RawClient(stack).admitted("rv-late:pub", token);
        RawClient subscriber = new RawClient(stack).admitted("rv-late:sub", token);
        RawClient again = new RawClient(stack)) {
      // In the other order, the broker may deliver it both live and as the retained message.
      publisher.publishes("rv-late/ecg/last", "plaintext", true);
      assertThat(subscriber.subscribed("rv-late/#").receive()).isEqualTo("plaintext");
      stack.seal("rv-late/ecg/#");

      subscriber.read().refuses(DISCONNECT, RefusalReason.POLICY_CHANGED);
      publisher
          .publish("rv-late/ecg/last", utf8("plaintext"))
          .refuses(PUBACK, RefusalReason.POLICY_CHANGED);
      again
          .admitted("rv-late:sub", token)
          .exchange(Packets.subscribe("rv-late/ecg/#"))
          .refuses(SUBACK, RefusalReason.POLICY_CHANGED);
      again.subscribed("rv-late/#");
      awaitLog("\"topic\":\"rv-late/ecg/last\",\"reason\":\"protected_topic\"");
      publisher.publishes("rv-late/other", "sentinel", false);
      assertThat(again.receive()).isEqualTo("sentinel");
    }
  }

  @Test
  void clientCannotPassItsMessageOffAsAnothers() throws Exception {
    Principal forger = stack.add("rv-forger", "rv/forged");
    byte[] author =
        Packets.userProperty("propolis-author", "1 rv-nurse 9999999999999 9999999999999 p x");
    try (RawClient raw = forger.connectRaw();
        RawClient watcher = nurse("forged").subscribed("rv/forged")) {
      raw.exchange(Packets.publish(3, "rv/forged", author, utf8("command"))).is(PUBACK, 0);
      assertThat(watcher.receive()).isEqualTo("command");
      forger.revoke();
      stack.awaitFeed();

      assertNothingRetained("rv/forged");
    }
  }

  private static void assertNothingRetained(String topic) throws Exception {
    try (RawClient reader = nurse("reader").subscribed(topic);
        RawClient publisher = nurse("sentinel")) {
      awaitLog("\"topic\":\"" + topic + "\",\"reason\":\"");
      publisher.publishes(topic, "sentinel", false);
      assertThat(reader.receive()).isEqualTo("sentinel");
    }
  }

  private static void awaitLog(String text) {
    await().atMost(Program.PATIENCE).until(() -> stack.brokerLog().contains(text));
  }
}

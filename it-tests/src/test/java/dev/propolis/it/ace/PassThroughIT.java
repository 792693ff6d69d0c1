package dev.propolis.it.ace;

import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static dev.propolis.it.support.Packets.SUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A listener whose clients without a token are another extension's to admit. */
@ExtendWith(SharedStack.class)
class PassThroughIT {
  private static final byte[] NONE = new byte[0];

  @TempDir static Path home;
  private static TestStack stack;
  private static BrokerCopy broker;
  private static Principal owner;

  @BeforeAll
  static void start(TestStack shared) throws Exception {
    stack = shared;
    owner = stack.add("pt-owner", "legacy/#", "sealed/legacy/#");
    broker =
        new BrokerCopy(stack, home)
            .secondListener("next-extension")
            .configure(
                "</listeners>", "<listener name='main' tokenless='authz-info'/></listeners>");
    BrokerCopy.install(broker.extension.resolveSibling("passwords"), PasswordExtension.class, 1000);
    broker.start().awaitFeed();
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  private static byte[] login(String clientId, boolean resume, Packets.Will will) {
    return Packets.connect(clientId, resume, NONE, will, "acetylene-3", "sesame");
  }

  private static RawClient legacy(String clientId) throws IOException {
    RawClient raw = broker.rawOnSecond();
    raw.exchange(login(clientId, false, null)).is(CONNACK, 0);
    return raw;
  }

  @Test
  void nextExtensionDecidesOnTheNamedListenerAlone() throws Exception {
    try (RawClient wrong = broker.rawOnSecond();
        RawClient elsewhere = broker.raw();
        RawClient badToken = broker.rawOnSecond();
        RawClient principal =
            broker.rawOnSecond().admitted("pt-owner", owner.token()).subscribed("legacy/#");
        RawClient right = legacy("old-plc")) {
      wrong
          .exchange(Packets.connect("old-plc", false, NONE, null, "plc", "guess"))
          .is(CONNACK, NOT_AUTHORIZED, "wrong password");
      elsewhere.exchange(login("old-plc", false, null)).is(CONNACK, NOT_AUTHORIZED, "ace_as_hint");
      badToken
          .exchange(
              Packets.connect(
                  "old-plc",
                  false,
                  Packets.authentication("ace", AuthenticationData.askingForChallenge("a.b.c")),
                  null,
                  "plc",
                  "sesame"))
          .refuses(CONNACK, RefusalReason.TOKEN_MALFORMED);

      right.publishes("legacy/rpm", "900", false);
      assertThat(principal.receive()).isEqualTo("900");
      assertThat(right.publish("legacy/closed", NONE).reasonCode()).isEqualTo(NOT_AUTHORIZED);
    }
  }

  @Test
  void noProtectedTopicIsWithinReachAndAWillThereIsSealedForPrincipals() throws Exception {
    try (RawClient reader = legacy("old-reader").subscribed("+/legacy/#");
        RawClient writer = legacy("old-writer");
        RawClient withWill = broker.rawOnSecond();
        PropolisClient client =
            Principal.connect(owner.builder().broker("127.0.0.1", broker.port))) {
      writer.publish("sealed/legacy/a", NONE).refuses(PUBACK, RefusalReason.PROTECTED_TOPIC);
      writer.publish("authz-info", NONE).refuses(PUBACK, RefusalReason.PROTECTED_TOPIC);
      writer
          .exchange(Packets.subscribe("sealed/legacy/#"))
          .refuses(SUBACK, RefusalReason.PROTECTED_TOPIC);
      writer.exchange(Packets.subscribe("$share/g/#")).refuses(SUBACK, RefusalReason.OUT_OF_SCOPE);
      withWill
          .exchange(login("old-will", false, new Packets.Will("sealed/legacy/a", NONE, NONE)))
          .refuses(CONNACK, RefusalReason.PROTECTED_TOPIC);

      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sealed/legacy/#");
      client.publish("sealed/legacy/ecg", utf8("secret"));
      messages.next();
      writer.publishes("open/legacy/end", "sentinel", false);
      assertThat(reader.receive()).isEqualTo("sentinel");
    }
  }

  @Test
  void topicThatIsProtectedLaterLeavesItsReachWithWhatWasRetainedThere() throws Exception {
    try (RawClient writer = legacy("old-later-writer");
        RawClient reader = legacy("old-later")) {
      // Published right behind SUBACK, it could come both live and as the retained copy.
      writer.publishes("later/ecg", "plaintext", true);
      reader.subscribed("later/ecg").receive();
      stack.seal("later/ecg");

      reader.read().refuses(DISCONNECT, RefusalReason.PROTECTED_TOPIC);
      try (RawClient again = legacy("old-later").subscribed("later/#")) {
        writer.publishes("later/end", "sentinel", false);
        assertThat(again.receive()).isEqualTo("sentinel");
      }
    }
  }

  @Test
  void plaintextThatWasQueuedBeforeItsTopicWasProtectedIsSkipped() throws Exception {
    RawClient away = broker.rawOnSecond();
    away.exchange(login("old-away", true, null)).is(CONNACK, 0);
    away.subscribed("queued/#").disconnect();
    try (RawClient writer = legacy("old-away-writer");
        RawClient back = broker.rawOnSecond()) {
      writer.publishes("queued/ecg", "plaintext", false);
      writer.publishes("queued/end", "sentinel", false);
      stack.seal("queued/ecg");
      broker.awaitFeed();

      back.exchange(login("old-away", true, null)).is(CONNACK, 0);

      assertThat(back.receive()).isEqualTo("sentinel");
    }
  }

  @Test
  void willOnATopicThatIsProtectedLaterDisplacesNoSealedMessage() throws Exception {
    Principal user = stack.add("pt-willing", "willed/#");
    Packets.Will erasing = new Packets.Will("willed/state", NONE, NONE).retained();
    try (RawClient tokenless = broker.rawOnSecond();
        RawClient principal = broker.raw()) {
      tokenless.exchange(login("old-willing", false, erasing)).is(CONNACK, 0);
      principal.connect("pt-willing:raw", user.token(), NONE, erasing).is(CONNACK, 0);
      stack.seal("willed/state");
      broker.awaitFeed();
      try (PropolisClient client =
          Principal.connect(user.builder().broker("127.0.0.1", broker.port))) {
        client.publish(Message.builder("willed/state").payload(utf8("kept")).retain(true).build());
        for (RawClient leaving : List.of(tokenless, principal)) {
          leaving
              .exchange(Packets.publish(0, "willed/state", NONE, NONE))
              .is(DISCONNECT, NOT_AUTHORIZED);
        }
        broker.process().awaitOutput("\"will_withheld\",\"client_id\":\"old-willing\"");
        broker.process().awaitOutput("\"will_withheld\",\"client_id\":\"pt-willing:raw\"");

        assertThat(Collector.text(Collector.subscribe(client, "willed/state").next()))
            .isEqualTo("kept");
      }
    }
  }

  /** It is here because only a client of another extension can name such a session. */
  @Test
  void uploaderLeavesNoSessionWhateverItsDisconnectAsksFor() throws Exception {
    byte[] keepForAnHour = {(byte) 0xE0, 7, 0, 5, 0x11, 0, 0, 0x0E, 0x10};
    try (RawClient uploader = broker.raw();
        RawClient next = broker.rawOnSecond()) {
      String connack =
          uploader
              .exchange(Packets.concat(Packets.connect("", true, NONE, null), keepForAnHour))
              .body();
      Matcher assigned = Pattern.compile("\\$upload:[\\w-]{22}").matcher(connack);
      assertThat(assigned.find()).as(connack).isTrue();
      assertThatThrownBy(uploader::read).isInstanceOf(IOException.class);

      Packets.Packet resumed = next.exchange(login(assigned.group(), true, null));

      resumed.is(CONNACK, 0);
      assertThat((int) resumed.body().charAt(0)).as("Session Present").isZero();
    }
  }

  @Test
  void whatARevokedPrincipalRetainedIsWithheldHereToo() throws Exception {
    Principal author = stack.add("pt-author", "gone/#");
    try (RawClient raw = broker.raw().admitted("pt-author", author.token());
        RawClient writer = legacy("old-gone-writer")) {
      raw.publishes("gone/command", "open the valve", true);
      author.revoke();
      raw.read().refuses(DISCONNECT, RefusalReason.CLIENT_REVOKED);
      try (RawClient reader = legacy("old-gone").subscribed("gone/#")) {
        broker.process().awaitOutput("\"topic\":\"gone/command\",\"reason\":\"author_revoked\"");
        writer.publishes("gone/end", "sentinel", false);
        assertThat(reader.receive()).isEqualTo("sentinel");
      }
    }
  }

  @Test
  void nameThatGetsATokenLaterIsTakenFromItsHolder() throws Exception {
    try (RawClient squatter = legacy("pt-new:1")) {
      stack.add("pt-new").token();

      squatter.read().refuses(DISCONNECT, RefusalReason.FOREIGN_CLIENT_ID);
    }
  }

  @Test
  void nobodyTakesAPrincipalsSessionEvenAfterARestart() throws Exception {
    Principal.Token token = owner.token();
    Principal.Token others = stack.add("pt-other", "legacy/#").token();
    broker.raw().resuming().admitted("pt-owner:q", token).subscribed("legacy/queue").disconnect();
    try (RawClient writer = legacy("old-queue-writer")) {
      writer.publishes("legacy/queue", "waiting", false);
    }
    broker.close();
    broker.start();

    for (boolean resume : List.of(false, true)) {
      try (RawClient tokenless = broker.rawOnSecond();
          RawClient other = resume ? broker.raw().resuming() : broker.raw()) {
        tokenless
            .exchange(login("pt-owner:q", resume, null))
            .refuses(CONNACK, RefusalReason.FOREIGN_CLIENT_ID);
        other
            .connect("pt-owner:q", others, NONE, null)
            .refuses(CONNACK, RefusalReason.FOREIGN_CLIENT_ID);
      }
    }
    try (RawClient back = broker.raw().resuming().admitted("pt-owner:q", token);
        RawClient takeover = broker.raw().resuming()) {
      assertThat(back.receive()).isEqualTo("waiting");
      takeover.admitted("pt-owner:q", token);
      back.read().is(DISCONNECT, 0x8E);
    }
  }

  @Test
  void mosquittoLogsInByPasswordAndStaysOutOfProtectedTopics() throws Exception {
    try (RawClient principal =
        broker.raw().admitted("pt-owner:m", owner.token()).subscribed("legacy/mosquitto")) {
      assertThat(mosquittoPub("sealed/legacy/m").stderr()).contains("Not authorized");
      mosquittoPub("legacy/mosquitto").succeeded();

      assertThat(principal.receive()).isEqualTo("hello");
    }
  }

  @Test
  @EnabledIfSystemProperty(
      named = "propolis.python",
      matches = ".+",
      disabledReason = "scripts/test provides an interpreter")
  void pahoLogsInByPasswordAndStaysOutOfProtectedTopics() throws Exception {
    String script =
        """
      import sys
      from paho.mqtt import client, publish
      publish.multiple(
          [("sealed/legacy/paho", "plaintext", 1, False), ("legacy/paho", "hello", 1, False)],
          hostname="127.0.0.1", port=int(sys.argv[1]), tls={"ca_certs": sys.argv[2]},
          auth={"username": "plc", "password": "sesame"}, client_id="old-paho", protocol=client.MQTTv5)
      """;
    try (RawClient principal =
            broker.raw().admitted("pt-owner:p", owner.token()).subscribed("legacy/paho");
        Program paho =
            new Program(
                new ProcessBuilder(
                    System.getProperty("propolis.python"),
                    "-c",
                    script,
                    String.valueOf(broker.secondPort),
                    stack.get("ca_file")))) {
      paho.finish(Program.PATIENCE).succeeded();

      assertThat(principal.receive()).isEqualTo("hello");
      assertThat(broker.audit("old-paho")).containsExactly("publish_refused protected_topic");
    }
  }

  private static Program.Result mosquittoPub(String topic) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "mosquitto_pub -V 5 -h 127.0.0.1 -u plc -P sesame -q 1 -m hello".split(" ", -1)));
    command.addAll(
        List.of(
            "-p",
            String.valueOf(broker.secondPort),
            "--cafile",
            stack.get("ca_file"),
            "-t",
            topic));
    try (Program program = new Program(new ProcessBuilder(command))) {
      return program.finish(Program.PATIENCE);
    }
  }
}

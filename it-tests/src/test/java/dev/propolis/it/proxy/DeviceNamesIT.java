package dev.propolis.it.proxy;

import static dev.propolis.it.proxy.LocalDevice.connected;
import static dev.propolis.it.proxy.LocalDevice.login;
import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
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
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.proxy.internal.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names as devices have them, and devices that send no Client Identifier. */
@ExtendWith(SharedStack.class)
class DeviceNamesIT {
  private static final byte[] NONE = new byte[0];
  private static final List<String> LEVELS = List.of("plain", "sealed", "e2e");

  private static TestStack stack;
  private static Principal nurse;
  @AutoClose private static Proxy proxy;

  @BeforeAll
  static void start(TestStack shared, @TempDir Path dir) throws Exception {
    stack = shared;
    stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
    nurse = stack.add("named-nurse", "plain/#", "sealed/#", "e2e/#");
    stack.awaitFeed();
    proxy =
        new Proxy(
            LocalDevice.proxySettings(Files.copy(nurse.config(), dir.resolve("proxy.properties"))),
            line -> {});
  }

  @ParameterizedTest
  @ValueSource(strings = {"aa:bb:cc:00:11:22", "ann+pump@example.org", "Küche 1"})
  void deviceSendsAndReceivesAtEveryLevelUntilItIsRevoked(String name) throws Exception {
    List<Object> command = new ArrayList<>(List.of("client", "add", name));
    for (String level : LEVELS) {
      command.addAll(
          List.of("--pub", level + "/${{clientid}}/#", "--sub", level + "/${{clientid}}/#"));
    }
    Principal device = new Principal(stack, name);
    stack.admin(command.toArray()).succeeded();
    assertThat(device.config()).content(UTF_8).contains("client.id=" + name + "\n");
    stack.admin("client", "reset-secret", name).succeeded();

    try (PropolisClient java =
            Principal.connect(
                device.builder().persistentSession(Duration.ofHours(1), message -> {}));
        LocalDevice stock = connected(proxy.port(), login(device, name))) {
      for (String level : LEVELS) {
        String topic = level + "/" + Names.inTopic(name);
        Collector<ReceivedMessage> messages = Collector.subscribe(java, topic + "/up");
        assertThat(stock.subscribe(topic + "/down", 0)).isZero();

        assertThat(stock.publish(topic + "/up", "72", false)).isZero();
        java.publish(topic + "/down", utf8("stop"));

        ReceivedMessage received = messages.next();
        assertThat(text(received)).isEqualTo("72");
        assertThat(received.origin())
            .isEqualTo(level.equals("plain") ? Optional.empty() : Optional.of(name));
        assertThat(LocalDevice.text(stock.next())).isEqualTo("stop");
        assertThat(stock.subscribe(level + "/other/up", 0)).isEqualTo(Packets.NOT_AUTHORIZED);
      }

      stack.admin("client", "revoke", name).succeeded();
      stock.expectDisconnect(Packets.NOT_AUTHORIZED);
    }
  }

  @Test
  void fleetWithSuchNamesIsImported(@TempDir Path dir) throws Exception {
    Path fleet =
        Files.writeString(
            dir.resolve("fleet.csv"),
            "name,publish\nTür 2,plain/${{clientid}}\n0a:0b+c,plain/${{clientid}}\n");

    stack.admin("client", "import", fleet).succeeded();

    assertThat(stack.admin("client", "import", fleet).succeeded().stdout())
        .contains("already imported: 2");
    try (PropolisClient client = new Principal(stack, "0a:0b+c").connect()) {
      client.publish("plain/0a:0b%2Bc", utf8("x"));
    }
  }

  @Test
  void colonInANameGivesNoSessionOfAnother() throws Exception {
    Principal.Token shorter = stack.add("0c").token();
    Principal.Token longer = stack.add("0c:0d").token();
    try (RawClient first = new RawClient(stack);
        RawClient second = new RawClient(stack)) {
      first
          .connect("0c:0d", longer, NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.FOREIGN_CLIENT_ID);
      second
          .connect("0c%3A0d", shorter, NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.FOREIGN_CLIENT_ID);
    }
  }

  @Test
  void assignedIdentifierIsItsPrincipalsAloneAndItsSessionEndsWithARevocation() throws Exception {
    Principal device = stack.add("Flur 3", "plain/assigned");
    String assigned;
    try (RawClient first = new RawClient(stack).resuming()) {
      Packets.Packet answer = first.connect("", device.token(), NONE, null);
      answer.is(Packets.CONNACK, 0);
      Matcher id = Pattern.compile("Flur%203:[\\w-]{16}").matcher(answer.body());
      assertThat(id.find()).as(answer.body()).isTrue();
      assigned = id.group();
      first.reauthenticate(device.token()).is(Packets.AUTH, 0);
      first.subscribed("plain/assigned").disconnect();
    }

    try (RawClient thief = new RawClient(stack).resuming();
        RawClient sender = new RawClient(stack).admitted("", nurse.token());
        RawClient again = new RawClient(stack).resuming()) {
      sender.publishes("plain/assigned", "queued", false);
      thief
          .connect(assigned, nurse.token(), NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.FOREIGN_CLIENT_ID);
      assertThat(again.admitted(assigned, device.token()).receive()).isEqualTo("queued");
      again.disconnect();
    }

    device.revoke();
    await()
        .atMost(Program.PATIENCE)
        .until(
            () ->
                Files.readAllLines(stack.dir.resolve("logs/audit.jsonl")).stream()
                    .anyMatch(line -> line.contains("session_removed") && line.contains(assigned)));
  }

  @Test
  void emptyIdentifierIsNoWayAroundTheProof() throws Exception {
    try (RawClient raw = new RawClient(stack)) {
      raw.connect("", new Principal.Token(nurse.token().jwt(), nurse.token().prover()), NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.BAD_PROOF);
    }
  }

  @Test
  void refusalsOnProtectedTopicsPointToTheProxy() throws Exception {
    Principal.Token token = nurse.token();
    try (RawClient raw = new RawClient(stack)) {
      byte[] asking =
          Packets.authentication("ace", AuthenticationData.askingForChallenge(token.jwt()));
      raw.answer(raw.exchange(Packets.connect("", asking, null)), token).is(Packets.CONNACK, 0);
      for (String topic : List.of("sealed/stock", "e2e/stock")) {
        Packets.Packet refusal = raw.exchange(Packets.subscribe(topic));
        refusal.refuses(Packets.SUBACK, RefusalReason.PROTECTED_TOPIC);
        assertThat(refusal.body()).contains("propolis proxy");
        raw.publish(topic, utf8("x")).is(Packets.PUBACK, 0x99, "propolis proxy");
      }
    }
  }
}

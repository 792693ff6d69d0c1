package dev.propolis.it.feed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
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
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A device is suspended and resumed, or replaced under its name. */
@ExtendWith(SharedStack.class)
class DeviceChangesIT {
  private static final byte[] NONE = new byte[0];

  private static String rootOf(String level, String test, TestStack stack) throws Exception {
    String root = test + "/" + level;
    stack.api("PUT", "/protections", "filter", root + "/#", "level", level);
    return root;
  }

  private static void retain(PropolisClient client, String topic, String text) {
    client.publish(Message.builder(topic).payload(utf8(text)).retain(true).build());
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void suspendedClientIsCutOffAndComesBackByItself(String level, TestStack stack) throws Exception {
    String root = rootOf(level, "pause", stack);
    Principal device = stack.add("pause-device-" + level, root + "/#");
    Principal.Token token = device.token();
    Collector<ClientEvent> events = new Collector<>();
    try (PropolisClient client = Principal.connect(device.builder().onEvent(events));
        PropolisClient nurse = stack.add("pause-nurse-" + level, root + "/#").connect();
        RawClient again = new RawClient(stack)) {
      Collector<ReceivedMessage> orders = Collector.subscribe(client, root + "/orders");
      if (!level.equals("e2e")) {
        retain(client, root + "/state", "state");
      }

      assertThat(stack.admin("client", "suspend", device.name()).succeeded().stdout())
          .startsWith(device.name() + " is suspended; ");

      events.next(event -> event.kind() == ClientEvent.Kind.CONNECTION_LOST);
      assertThat(
              events
                  .next(event -> event.kind() == ClientEvent.Kind.RENEWAL_FAILED)
                  .cause()
                  .orElseThrow())
          .hasMessageContaining("The client is suspended");
      again
          .connect(device.name(), token, NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.TOKEN_REVOKED);
      if (!level.equals("e2e")) {
        assertThat(Collector.retainedAt(nurse, root + "/state", 1)).containsExactly("state");
      }

      stack.admin("client", "resume", device.name()).succeeded();

      events.next(event -> event.kind() == ClientEvent.Kind.RECONNECTED);
      await()
          .atMost(Program.PATIENCE)
          .until(
              () -> {
                nurse.publish(root + "/orders", utf8("go on"));
                return !orders.rest().isEmpty();
              });
      assertThat(text(orders.next())).isEqualTo("go on");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void newDeviceGetsNothingThatWasQueuedForTheOldOne(
      String level, TestStack stack, @TempDir Path dir) throws Exception {
    String topic = rootOf(level, "swap", stack) + "/orders";
    Principal device = stack.add("swap-device-" + level, topic);
    Principal nurse = stack.add("swap-nurse-" + level, topic);
    Principal.Token oldToken = device.token();
    Collector<ReceivedMessage> queue = new Collector<>();
    PropolisClientBuilder old = lasting(device, dir.resolve("old"), queue);
    try (PropolisClient client = Principal.connect(old)) {
      client.subscribe(topic, Qos.AT_LEAST_ONCE, queue);
    }
    try (PropolisClient sender = nurse.connect()) {
      sender.publish(topic, utf8("for the old one"));
    }

    assertThat(stack.admin("client", "replace", device.name()).succeeded().stdout())
        .isEqualTo(device.config() + "\n");

    PropolisClientBuilder next = lasting(device, dir.resolve("new"), queue);
    try (PropolisClient client = Principal.connect(next)) {
      assertThat(client.sessionPresent()).isFalse();
      client.subscribe(topic, Qos.AT_LEAST_ONCE, queue);
    }
    try (PropolisClient sender = nurse.connect()) {
      sender.publish(topic, utf8("for the new one"));
    }
    try (PropolisClient client = Principal.connect(next);
        PropolisClient outcast = old.build();
        RawClient raw = new RawClient(stack)) {
      assertThat(client.sessionPresent()).isTrue();
      assertThat(text(queue.next())).isEqualTo("for the new one");
      assertThatThrownBy(outcast::connect).hasMessageContaining("invalid_client");
      raw.connect(device.name(), oldToken, NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.TOKEN_REVOKED);
    }
  }

  /** Each device has a disk of its own. */
  private static PropolisClientBuilder lasting(
      Principal device, Path disk, Collector<ReceivedMessage> queue) throws IOException {
    return PropolisClient.builder(
            Files.copy(device.config(), Files.createDirectory(disk).resolve("client.properties")))
        .persistentSession(Duration.ofHours(1), queue);
  }

  @Test
  void sessionThatIsConnectedAtTheReplacementGoesToo(TestStack stack) throws Exception {
    Principal device = stack.add("swap: live", "swap/live");
    String clientId = "swap%3A%20live:1";
    try (RawClient old =
            new RawClient(stack)
                .resuming()
                .admitted(clientId, device.token())
                .subscribed("swap/live");
        RawClient next = new RawClient(stack).resuming()) {
      stack.admin("client", "replace", device.name()).succeeded();

      assertThat(next.connect(clientId, device.token(), NONE, null).body())
          .as("CONNACK with no session present")
          .startsWith("\0\0");
      assertThat(old.read().type()).isEqualTo(Packets.DISCONNECT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed"})
  void newDeviceGetsNothingThatWasRetainedUnderItsNameForTheOldOne(String level, TestStack stack)
      throws Exception {
    String root = rootOf(level, "kept", stack);
    Principal device = stack.add("kept-device-" + level, root + "/#");
    String own = root + "/" + device.name();
    try (PropolisClient nurse = stack.add("kept-nurse-" + level, root + "/#").connect()) {
      try (PropolisClient old = device.connect()) {
        retain(old, root + "/reading", "the old one's own");
      }
      retain(nurse, own + "/patient", "the old patient");
      retain(nurse, root + "/site", "for everyone");

      stack.admin("client", "replace", device.name()).succeeded();
      stack.awaitFeed();
      retain(nurse, own + "/limits", "for the new one");

      try (PropolisClient next = device.connect()) {
        Collector<ReceivedMessage> past = Collector.subscribe(next, own + "/patient");
        next.subscribe(root + "/reading", Qos.AT_LEAST_ONCE, past);
        assertThat(Collector.retainedAt(next, root + "/site", 1)).containsExactly("for everyone");
        assertThat(Collector.retainedAt(next, own + "/limits", 1))
            .containsExactly("for the new one");
        assertThat(past.rest()).isEmpty();
      }
      assertThat(Collector.retainedAt(nurse, own + "/patient", 1))
          .containsExactly("the old patient");
    }
  }
}

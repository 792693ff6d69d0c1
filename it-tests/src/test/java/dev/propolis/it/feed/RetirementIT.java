package dev.propolis.it.feed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A retired client is shut out, and what it had sent is still delivered. */
@ExtendWith(SharedStack.class)
class RetirementIT {
  private static final byte[] NONE = new byte[0];

  @ParameterizedTest
  @ValueSource(strings = {"rt/plain", "sealed/rt/sealed"})
  void itsQueuedAndRetainedMessagesAndItsWillArriveUntilItIsRevoked(String root, TestStack stack)
      throws Exception {
    String level = root.substring(root.lastIndexOf('/') + 1);
    Principal device = stack.add("rt-device-" + level, root + "/#");
    Principal nurse = stack.add("rt-nurse-" + level, root + "/#");
    Collector<ReceivedMessage> queue = new Collector<>();
    PropolisClientBuilder lasting =
        nurse.builder().clientIdSuffix("lasting").persistentSession(Duration.ofHours(1), queue);
    try (PropolisClient client = Principal.connect(lasting)) {
      Collector.subscribe(client, root + "/queued");
    }
    Message will = Message.builder(root + "/queued").payload(utf8("will")).build();
    try (PropolisClient client = Principal.connect(device.builder().will(will))) {
      client.publish(root + "/queued", utf8("reading"));
      client.publish(Message.builder(root + "/state").payload(utf8("state")).retain(true).build());

      assertThat(stack.admin("client", "retire", device.name()).succeeded().stdout())
          .startsWith(device.name() + " is retired; ");
      stack.awaitFeed();

      try (PropolisClient reader = Principal.connect(lasting)) {
        assertThat(List.of(text(queue.next()), text(queue.next())))
            .containsExactly("reading", "will");
        assertThat(text(Collector.subscribe(reader, root + "/state").next())).isEqualTo("state");
      }
    }
    device.revoke();
    stack.awaitFeed();

    try (PropolisClient reader = nurse.connect()) {
      Collector<ReceivedMessage> state = Collector.subscribe(reader, root + "/state");
      reader.publish(root + "/state", utf8("sentinel"));
      assertThat(text(state.next())).isEqualTo("sentinel");
    }
  }

  @Test
  void itsQueuedE2eMessagesStayReadable(TestStack stack) throws Exception {
    stack.api("PUT", "/protections", "filter", "rt/e2e", "level", "e2e");
    Principal device = stack.add("rt-device-e2e", "rt/e2e");
    Collector<ReceivedMessage> queue = new Collector<>();
    PropolisClientBuilder lasting =
        stack.add("rt-nurse-e2e", "rt/e2e").builder().persistentSession(Duration.ofHours(1), queue);
    try (PropolisClient client = Principal.connect(lasting)) {
      Collector.subscribe(client, "rt/e2e");
    }
    try (PropolisClient client = device.connect()) {
      client.publish("rt/e2e", utf8("reading"));
    }
    stack.api("POST", "/clients/rt-device-e2e/retire");
    stack.awaitFeed();

    try (PropolisClient reader = lasting.build()) {
      reader.connect();
      assertThat(text(queue.next())).isEqualTo("reading");
    }
  }

  @Test
  void itsConnectionsCloseAndItsSessionsGo(TestStack stack) throws Exception {
    Principal.Token token = stack.add("rt-worn", "rt/worn").token();
    try (RawClient raw = new RawClient(stack).resuming().admitted("rt-worn", token);
        RawClient again = new RawClient(stack)) {
      stack.api("POST", "/clients/rt-worn/retire");

      raw.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
      again
          .connect("rt-worn", token, NONE, null)
          .refuses(Packets.CONNACK, RefusalReason.CLIENT_REVOKED);
    }
    await()
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(stack.brokerLog())
                    .containsPattern("session_removed.*rt-worn.*the client is retired"));
    assertThat(stack.admin("explain", "rt-worn", "pub", "rt/worn").stdout())
        .startsWith("denied: the client is retired");
  }
}

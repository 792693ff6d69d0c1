package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.RetainHandling;
import dev.propolis.client.Subscription;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.Entropy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** MQTT's features on sealed topics, as an application sees them. */
@ExtendWith(SharedStack.class)
class SealedMessagesIT {
  private static TestStack stack;
  private static Principal bed;
  private static Principal nurse;

  private final Collector<ClientEvent> events = new Collector<>();

  @BeforeAll
  static void addClients(TestStack shared) throws Exception {
    stack = shared;
    nurse = stack.add("nurse", "sealed/#", "open/#");
    bed = stack.add("bed", "sealed/#", "open/#");
  }

  private PropolisClient station() {
    return Principal.connect(nurse.builder().onEvent(events));
  }

  private static List<CompletableFuture<Void>> publishNumbers(
      PropolisClient client, String topic, Qos qos, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> client.async().publish(Message.builder(topic).qos(qos).payload(utf8(i)).build()))
        .toList();
  }

  private void assertNumbers(Collector<ReceivedMessage> messages, int count)
      throws InterruptedException {
    for (int i = 0; i < count; i++) {
      assertThat(text(messages.next())).isEqualTo(String.valueOf(i));
    }
    assertThat(events.rest()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Qos.class)
  void burstArrivesWholeAndInOrderThoughItsPublisherLeavesAtOnce(Qos qos) throws Exception {
    try (PropolisClient station = station()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/burst/+");
      try (PropolisClient bedside = bed.connect()) {
        publishNumbers(bedside, "sealed/burst/" + qos, qos, 1000).forEach(CompletableFuture::join);
      }
      assertNumbers(messages, 1000);
    }
  }

  @Test
  void propertiesAndOriginArriveAndOnlyCiphertextPassesTheBroker() throws Exception {
    try (PropolisClient station = station();
        PropolisClient bedside = bed.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/properties");
      bedside.publish(
          Message.builder("sealed/properties")
              .payload(utf8("72 bpm"))
              .contentType("text/plain")
              .responseTopic("sealed/reply")
              .correlationData(new byte[] {1})
              .userProperty("lead", "II")
              .expiry(Duration.ofHours(1))
              .build());
      ReceivedMessage received = messages.next();
      assertThat(received.protection()).isEqualTo(ProtectionLevel.SEALED);
      assertThat(received.origin()).contains("bed");
      assertThat(text(received)).isEqualTo("72 bpm");
      assertThat(received.message().contentType()).contains("text/plain");
      assertThat(received.message().responseTopic()).contains("sealed/reply");
      assertThat(received.message().correlationData()).contains(new byte[] {1});
      assertThat(received.message().userProperties()).containsExactly(Map.entry("lead", "II"));
      assertThat(received.message().expiry()).isPresent();
      assertThat(received.payloadAtBroker())
          .asString(ISO_8859_1)
          .doesNotContain("72 bpm", "text/plain");
    }
  }

  @Test
  void payloadsRunFromEmptyToLarge() throws Exception {
    try (PropolisClient station = station();
        PropolisClient bedside = bed.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/size");

      List<byte[]> payloads =
          IntStream.of(0, 1, 1018, 1019, 262_144, 262_145, 1 << 20, 1 << 20, 7)
              .mapToObj(Entropy::bytes)
              .toList();
      payloads.stream()
          .map(
              payload ->
                  bedside.async().publish(Message.builder("sealed/size").payload(payload).build()))
          .toList()
          .forEach(CompletableFuture::join);
      for (byte[] payload : payloads) {
        assertThat(messages.next().payload()).isEqualTo(payload);
      }
    }
  }

  @Test
  void retainedMessageReachesALaterPrincipalUntilItIsCleared() throws Exception {
    try (PropolisClient bedside = bed.connect()) {
      bedside.publish(Message.builder("sealed/kept").payload(utf8("kept")).retain(true).build());
      try (PropolisClient late = stack.add("late", "sealed/kept").connect()) {
        Collector<ReceivedMessage> messages = Collector.subscribe(late, "sealed/kept");
        ReceivedMessage retained = messages.next();
        assertThat(List.of(text(retained), retained.message().retain()))
            .containsExactly("kept", true);
        bedside.publish(Message.builder("sealed/kept").retain(true).build());
        assertThat(messages.next().payload()).isEmpty();
      }
      try (PropolisClient station = station()) {
        Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/kept");
        bedside.publish("sealed/kept", utf8("live"));
        assertThat(text(messages.next())).isEqualTo("live");
      }
    }
  }

  @Test
  void offlineQueueOpensUnderTheNextConnectionsKey() throws Exception {
    Collector<ReceivedMessage> resumed = new Collector<>();
    PropolisClientBuilder persistent =
        nurse.builder().persistentSession(Duration.ofMinutes(10), resumed).onEvent(events);
    try (PropolisClient station = Principal.connect(persistent)) {
      station.subscribe("sealed/queue", Qos.AT_LEAST_ONCE, message -> {});
    }
    try (PropolisClient bedside = bed.connect()) {
      publishNumbers(bedside, "sealed/queue", Qos.AT_LEAST_ONCE, 200)
          .forEach(CompletableFuture::join);
    }
    try (PropolisClient station = Principal.connect(persistent)) {
      assertNumbers(resumed, 200);
      station.unsubscribe("sealed/queue");
    }
  }

  @Test
  void willIsSealedToo() throws Exception {
    Message will = Message.builder("sealed/will").payload(utf8("offline")).build();
    try (PropolisClient station = station();
        PropolisClient bedside =
            Principal.connect(
                bed.builder()
                    .clientIdSuffix("raw")
                    .will(will)
                    .automaticReconnect(false)
                    .onEvent(events))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/will");
      // Taking the session over ends the first connection without its goodbye.
      bed.connectRaw().close();
      ReceivedMessage received = messages.next();
      assertThat(List.of(text(received), received.protection()))
          .containsExactly("offline", ProtectionLevel.SEALED);
      assertThat(received.isWill()).isTrue();
      assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.STOPPED);
      assertThatThrownBy(() -> bedside.publish("open/a", new byte[0]))
          .hasMessageContaining("session taken over");
    }
  }

  @Test
  void sharedSubscriptionGivesEachMessageToOneMember() throws Exception {
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient first = station();
        PropolisClient second = station();
        PropolisClient bedside = bed.connect()) {
      first.subscribe("$share/g/sealed/shared", Qos.AT_LEAST_ONCE, messages);
      second.subscribe("$share/g/sealed/shared", Qos.AT_LEAST_ONCE, messages);
      publishNumbers(bedside, "sealed/shared", Qos.AT_LEAST_ONCE, 50)
          .forEach(CompletableFuture::join);
      Set<String> seen = new HashSet<>();
      while (seen.size() < 50) {
        assertThat(seen.add(text(messages.next()))).isTrue();
      }
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void handlerThatThrowsAnErrorGetsTheNextMessage() throws Exception {
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient station = station()) {
      station.subscribe(
          "sealed/error",
          Qos.AT_LEAST_ONCE,
          message -> {
            messages.accept(message);
            throw new StackOverflowError(text(message));
          });
      for (String payload : List.of("private 1", "private 2")) {
        station.publish("sealed/error", utf8(payload));
        assertThat(text(messages.next())).isEqualTo(payload);
        assertThat(events.next().toString()).startsWith("handler failed").doesNotContain(payload);
      }
    }
  }

  @Test
  void developmentTeeIsRefusedUnlessAccepted() {
    try (PropolisClient careful = Principal.connect(bed.builder().acceptDevelopmentTee(false))) {
      assertThatThrownBy(() -> careful.publish("sealed/a", utf8("x")))
          .hasMessageContaining("development one (simulator)");
      assertThatThrownBy(() -> Collector.subscribe(careful, "sealed/#"))
          .hasMessageContaining("development one (simulator)");
      careful.publish("open/a", utf8("x"));
    }
    assertThatThrownBy(
            () ->
                Principal.connect(
                    nurse
                        .builder()
                        .acceptDevelopmentTee(false)
                        .persistentSession(Duration.ofMinutes(1), message -> {})))
        .hasMessageContaining("development one");
  }

  @Test
  void deathOfTheTaLosesNothing() throws Exception {
    // The query of an earlier class may still be running.
    await()
        .atMost(Program.PATIENCE)
        .until(() -> stack.process("broker_pid").children().count() == 2);
    try (PropolisClient station = station();
        PropolisClient bedside = bed.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(station, "sealed/crash");
      List<ProcessHandle> instances = stack.process("broker_pid").children().toList();
      List<CompletableFuture<Void>> sent =
          publishNumbers(bedside, "sealed/crash", Qos.AT_LEAST_ONCE, 3000);
      sent.get(100).join();
      assertThat(instances).hasSize(2).allMatch(ProcessHandle::destroyForcibly);
      sent.forEach(CompletableFuture::join);
      // The others may all have passed before the kill, which only a call would notice.
      bedside.publish("sealed/crash", utf8(3000));
      assertNumbers(messages, 3001);
      assertThat(stack.brokerLog()).contains("has reopened an instance of the relay");
    }
  }

  @Test
  void slowHandlerThatPublishesGetsMoreThanTheClientQueues() throws Exception {
    int count = 24;
    Message image = Message.builder("open/images").payload(new byte[4 << 20]).build();
    CompletableFuture<Void> allSent = new CompletableFuture<>();
    try (PropolisClient station = station();
        PropolisClient bedside = bed.connect()) {
      Collector<ReceivedMessage> receipts = Collector.subscribe(bedside, "open/receipts");
      station.subscribe(
          "open/images",
          Qos.AT_LEAST_ONCE,
          message -> {
            allSent.join();
            CompletableFuture.runAsync(
                    () -> station.publish("open/receipts", utf8(message.message().payloadSize())))
                .join();
          });
      IntStream.range(0, count).forEach(i -> bedside.publish(image));
      station.renew();
      allSent.complete(null);

      for (int i = 0; i < count; i++) {
        assertThat(text(receipts.next())).isEqualTo(String.valueOf(4 << 20));
      }
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void subscriptionOptionsAndThePayloadFormatWorkAsOnAPlainTopic() throws Exception {
    Principal user = stack.add("sealed-options", "sealed/options/#");
    Collector<ClientEvent> heard = new Collector<>();
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient other = user.connect();
        PropolisClient client = Principal.connect(user.builder().onEvent(heard))) {
      other.publish(Message.builder("sealed/options/a").payload(utf8("old")).retain(true).build());
      assertThat(
              client.subscribe(
                  List.of(
                      Subscription.builder("sealed/options/a")
                          .qos(Qos.EXACTLY_ONCE)
                          .retainHandling(RetainHandling.DO_NOT_SEND)
                          .retainAsPublished(true)
                          .build(),
                      Subscription.builder("sealed/options/b").noLocal(true).build()),
                  messages))
          .containsExactly(Qos.EXACTLY_ONCE, Qos.AT_LEAST_ONCE);

      client.publish("sealed/options/b", utf8("own"));
      other.publish(
          Message.builder("sealed/options/a")
              .payload(utf8("new"))
              .retain(true)
              .utf8Payload(true)
              .build());
      ReceivedMessage flagged = messages.next();
      other.publish("sealed/options/b", utf8("foreign"));

      assertThat(text(flagged)).isEqualTo("new");
      assertThat(flagged.message()).matches(Message::retain).matches(Message::utf8Payload);
      assertThat(text(messages.next())).isEqualTo("foreign");
      assertThat(heard.rest()).isEmpty();
    }
  }
}

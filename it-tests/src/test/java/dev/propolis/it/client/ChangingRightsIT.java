package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.ClientEvent.Kind;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.tls.Exporter;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A running client whose policy changes. */
@ExtendWith(SharedStack.class)
class ChangingRightsIT {
  private static TestStack stack;
  private final Collector<ClientEvent> events = new Collector<>();

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @Test
  void newRightsWorkAtTheFirstCallWithoutARestart() throws Exception {
    Principal user = stack.add("gaining");
    try (PropolisClient client = Principal.connect(user.builder().onEvent(events))) {
      user.rule("allow", "sub", "sealed/gaining");
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sealed/gaining");
      user.rule("allow", "pub", "sealed/gaining");
      client.publish("sealed/gaining", utf8("new"));
      assertThat(messages.next().protection()).isEqualTo(ProtectionLevel.SEALED);
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void subscriptionEndsWithItsRightAndIsBackAfterARenewal() throws Exception {
    Principal user = stack.add("losing", "losing/kept");
    user.rule("allow", "pub", "losing/lost");
    String right = user.rule("allow", "sub", "losing/lost");
    try (PropolisClient client = Principal.connect(user.builder().onEvent(events))) {
      Collector<ReceivedMessage> lost = Collector.subscribe(client, "losing/lost");
      Collector<ReceivedMessage> kept = Collector.subscribe(client, "losing/kept");
      stack.api("DELETE", right);
      assertThat(Clients.nextCause(events, Kind.CONNECTION_LOST).reason())
          .contains("policy_changed");
      assertThat(Clients.next(events, Kind.SUBSCRIPTION_LOST).topic()).contains("losing/lost");
      client.publish("losing/lost", utf8("unseen"));
      client.publish("losing/kept", utf8("seen"));
      assertThat(text(kept.next())).isEqualTo("seen");

      user.rule("allow", "sub", "losing/lost");
      client.renew();
      Clients.next(events, Kind.SUBSCRIPTION_RESTORED);
      client.publish("losing/lost", utf8("back"));
      assertThat(text(lost.next())).isEqualTo("back");
    }
  }

  @Test
  void topicThatBecomesSealedIsSubscribedAgainInAResumedSessionAndItsTrafficGoesOn()
      throws Exception {
    Principal user = stack.add("turning", "turning/#");
    Duration expiry = Duration.ofMinutes(5);
    try (PropolisClient subscriber =
            Principal.connect(
                user.builder().persistentSession(expiry, message -> {}).onEvent(events));
        PropolisClient publisher =
            Principal.connect(
                user.builder()
                    .clientIdSuffix("out")
                    .persistentSession(expiry, message -> {})
                    .onEvent(event -> {}))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(subscriber, "turning/a");
      Message message = Message.builder("turning/a").payload(utf8("x")).build();
      List<CompletableFuture<Void>> inFlight =
          Stream.generate(() -> publisher.async().publish(message)).limit(500).toList();
      stack.seal("turning/#");
      assertThat(Clients.nextCause(events, Kind.CONNECTION_LOST).reason())
          .contains("policy_changed");
      Clients.next(events, Kind.RECONNECTED);
      assertThat(inFlight).allSatisfy(each -> assertThat(each).succeedsWithin(Program.PATIENCE));

      subscriber.publish("turning/a", utf8("last"));
      assertThat(messages.next(each -> text(each).equals("last")).protection())
          .isEqualTo(ProtectionLevel.SEALED);
    }
  }

  @ParameterizedTest
  @EnumSource(Qos.class)
  void forbiddenPublishFailsWithItsTopicAndReasonAndTheConnectionGoesOn(Qos qos) throws Exception {
    Principal user = stack.add("forbidden-" + qos);
    user.rule("allow", "pub", "forbidden/unretained", "retain", false);
    try (PropolisClient client = Principal.connect(user.builder().onEvent(events))) {
      for (var refused :
          Map.of("forbidden/other", "out_of_scope", "forbidden/unretained", "over_limit")
              .entrySet()) {
        PropolisException failure =
            Clients.failureOf(
                () ->
                    client.publish(
                        Message.builder(refused.getKey()).qos(qos).retain(true).build()));
        assertThat(failure).hasMessageContaining(refused.getKey());
        assertThat(failure.reasonCode()).hasValue(Packets.NOT_AUTHORIZED);
        assertThat(failure.reason()).contains(refused.getValue());
      }
      client.publish("forbidden/unretained", utf8("allowed"));
      assertThat(events.rest()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(Qos.class)
  void publishThatOnlyTheBrokerCanRefuseIsReportedAndNotSentForEver(Qos qos) throws Exception {
    Principal user = stack.add("limited-" + qos);
    user.rule("allow", "pub", "limited/a", "retain", false);
    try (PropolisClient client =
        Principal.connect(user.builder().opaqueTokens(true).onEvent(events))) {
      Runnable publish =
          () -> client.publish(Message.builder("limited/a").qos(qos).retain(true).build());
      if (qos == Qos.AT_MOST_ONCE) {
        publish.run();
        assertThat(Clients.nextCause(events, Kind.CONNECTION_LOST).reason()).contains("over_limit");
        Clients.next(events, Kind.RECONNECTED);
      } else {
        assertThat(Clients.failureOf(publish)).hasMessageContainingAll("limited/a", "over_limit");
      }
      client.publish("limited/a", utf8("allowed"));
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void withoutTheServerAClientThatLostOneRightKeepsTheOthers() throws Exception {
    Principal user = stack.add("stranded", "stranded/kept");
    String right = user.rule("allow", "sub", "stranded/lost");
    try (Forwarder server = new Forwarder(stack.get("as_url"));
        PropolisClient client =
            Principal.connect(user.builder().authorizationServer(server.url()).onEvent(events))) {
      Collector.subscribe(client, "stranded/lost");
      Collector<ReceivedMessage> kept = Collector.subscribe(client, "stranded/kept");
      server.cut();
      stack.api("DELETE", right);
      assertThat(Clients.nextCause(events, Kind.RENEWAL_FAILED).kind())
          .isEqualTo(PropolisException.Kind.SERVER_UNAVAILABLE);
      assertThat(Clients.nextCause(events, Kind.SUBSCRIPTION_LOST).reason())
          .contains("policy_changed");
      client.publish("stranded/kept", utf8("still"));
      assertThat(text(kept.next())).isEqualTo("still");
    }
  }

  @Test
  void twentyRenewalsUnderTrafficTakeOneConnectionAndLeaveNoGap() throws Exception {
    Principal user = stack.add("renewing", "sealed/renewing");
    Exporter connection = Exporter.of("EXPORTER-test", new byte[0], 32);
    try (PropolisClient subscriber =
            Principal.connect(user.builder().export(connection).onEvent(events));
        PropolisClient publisher =
            Principal.connect(user.builder().export(connection).onEvent(events))) {
      List<byte[]> before = List.of(subscriber.export(connection), publisher.export(connection));
      List<ReceivedMessage> received =
          Clients.renewUnderTraffic(publisher, subscriber, "sealed/renewing", 20);
      Set<Bytes> keys = new HashSet<>();
      for (ReceivedMessage message : received) {
        keys.add(Envelope.parse(message.payloadAtBroker(), Leg.DOWN).keyId());
      }
      assertThat(keys).hasSizeGreaterThanOrEqualTo(20);
      assertThat(received).extracting(Collector::text).doesNotHaveDuplicates();
      assertThat(List.of(subscriber.export(connection), publisher.export(connection)))
          .containsExactlyElementsOf(before);
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void twoClientsWithOneIdentifierAreToldOfEachTakeover() throws Exception {
    Principal user = stack.add("rivals");
    Collector<ClientEvent> others = new Collector<>();
    try (PropolisClient one = user.builder().clientIdSuffix("same").onEvent(events).build();
        PropolisClient other = user.builder().clientIdSuffix("same").onEvent(others).build()) {
      one.connect();
      other.connect();
      for (Collector<ClientEvent> each : List.of(events, others, events)) {
        assertThat(Clients.nextCause(each, Kind.CONNECTION_LOST).reasonCode()).hasValue(0x8E);
      }
    }
  }
}

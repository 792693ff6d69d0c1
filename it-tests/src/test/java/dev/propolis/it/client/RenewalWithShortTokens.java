package dev.propolis.it.client;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Packets.AUTH;
import static dev.propolis.it.support.Packets.CONNACK;
import static dev.propolis.it.support.Packets.DISCONNECT;
import static dev.propolis.it.support.Packets.NOT_AUTHORIZED;
import static dev.propolis.it.support.Packets.PUBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jwt.SignedJWT;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tokens and grants that run out. */
@ExtendWith(ShortTokenStack.class)
class RenewalWithShortTokens {
  private static TestStack stack;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  @Test
  void sealedTrafficRunsThroughRenewalsOnOneConnection() throws Exception {
    Principal user = stack.add("steady", "sealed/steady");
    Collector<ClientEvent> events = new Collector<>();
    try (PropolisClient subscriber = Principal.connect(user.builder().onEvent(events));
        PropolisClient publisher = Principal.connect(user.builder().onEvent(events))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(subscriber, "sealed/steady");
      Set<Bytes> keys = new HashSet<>();
      for (int number = 0; keys.size() < 4; number += 20) {
        List<CompletableFuture<Void>> sent =
            IntStream.range(number, number + 20)
                .mapToObj(
                    i ->
                        publisher
                            .async()
                            .publish(Message.builder("sealed/steady").payload(utf8(i)).build()))
                .toList();
        for (int i = 0; i < 20; i++) {
          sent.get(i).join();
          ReceivedMessage message = messages.next();
          assertThat(text(message)).isEqualTo(String.valueOf(number + i));
          keys.add(Envelope.parse(message.payloadAtBroker(), Leg.DOWN).keyId());
        }
        Thread.sleep(20);
      }
      assertThat(events.rest()).isEmpty();
    }
  }

  @Test
  void expiredTokenIsGoodForNothingButReauthentication() throws Exception {
    Principal user = stack.add("lapsing", "lapse");
    Principal.Token token = user.token();
    try (RawClient publisher = new RawClient(stack);
        RawClient subscriber = new RawClient(stack);
        RawClient idle = new RawClient(stack);
        RawClient late = new RawClient(stack)) {
      for (RawClient raw : List.of(publisher, subscriber, idle)) {
        raw.connect("lapsing:" + raw.hashCode(), token, new byte[0], null).is(CONNACK, 0);
      }
      assertThat(subscriber.exchange(Packets.subscribe("lapse")).tail(1)).containsExactly(1);
      Instant expiry =
          SignedJWT.parse(token.jwt()).getJWTClaimsSet().getExpirationTime().toInstant();
      await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(expiry));

      late.connect("lapsing", token, new byte[0], null).is(CONNACK, NOT_AUTHORIZED, "expired");
      idle.ping().is(DISCONNECT, NOT_AUTHORIZED, "expired");
      assertThat(publisher.exchange(Packets.subscribe("lapse")).body()).contains("expired");
      publisher.publish("lapse", utf8("no")).is(PUBACK, NOT_AUTHORIZED, "expired");
      publisher.reauthenticate(user.token()).is(AUTH, 0);
      publisher.publish("lapse", utf8("yes")).is(PUBACK, 0);
      subscriber.read().is(DISCONNECT, NOT_AUTHORIZED, "expired");
    }
  }

  @Test
  void subscriptionThatIsRefusedAfterAReconnectIsReported() throws Exception {
    Principal user = stack.add("closing", "closing/#");
    Collector<ClientEvent> events = new Collector<>();
    try (PropolisClient client =
        Principal.connect(user.builder().clientIdSuffix("raw").onEvent(events))) {
      Collector.subscribe(client, "closing/a");
      user.rule("deny", "sub", "closing/#");
      client.renew();
      user.connectRaw().close();
      assertThat(
              events.next(event -> event.kind() == ClientEvent.Kind.SUBSCRIPTION_LOST).toString())
          .contains("closing/a", "0x87");
    }
  }

  @Test
  void revokedClientThatTheBrokerDoesNotTellStopsWithItsLastGrant() throws Exception {
    Principal user = stack.add("untold", "sealed/revoked");
    Collector<ClientEvent> events = new Collector<>();
    try (Forwarder broker = new Forwarder(stack.port());
        PropolisClient client =
            Principal.connect(
                user.builder().broker(stack.get("broker_host"), broker.port()).onEvent(events))) {
      broker.cut();
      assertThat(stack.admin("client", "revoke", "untold").succeeded().stdout())
          .contains("expire at");
      assertThat(events.next(event -> event.kind() == ClientEvent.Kind.STOPPED).toString())
          .contains("invalid_client");
      assertThat(
              catchThrowableOfType(
                      PropolisException.class, () -> client.publish("sealed/revoked", new byte[1]))
                  .kind())
          .isEqualTo(PropolisException.Kind.TOKEN_REFUSED);
    }
  }
}

package dev.propolis.it.sealed;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class RekeyingIT {
  @Test
  void queueOutlastsNewKeysAndARemovedSubscriberGetsNothingLater(TestStack stack) throws Exception {
    Principal stays = stack.add("rekey-stays", "sealed/rekey");
    Principal leaves = stack.add("rekey-leaves", "sealed/rekey-end");
    String right = leaves.rule("allow", "sub", "sealed/rekey");
    Collector<ReceivedMessage> queued = new Collector<>();
    Collector<ReceivedMessage> leavers = new Collector<>();
    PropolisClientBuilder away = stays.builder().persistentSession(Duration.ofHours(1), queued);
    try (PropolisClient client = Principal.connect(away)) {
      client.subscribe("sealed/rekey", Qos.AT_LEAST_ONCE, queued);
    }
    try (PropolisClient bed = stack.add("rekey-bed", "sealed/rekey", "sealed/rekey-end").connect();
        PropolisClient leaver =
            Principal.connect(
                leaves
                    .builder()
                    .persistentSession(Duration.ofHours(1), leavers)
                    .onEvent(event -> {}))) {
      leaver.subscribe("sealed/rekey", Qos.AT_LEAST_ONCE, leavers);
      leaver.subscribe("sealed/rekey-end", Qos.AT_LEAST_ONCE, leavers);
      for (int i = 0; i < 200; i++) {
        if (i == 100) {
          leavers.next(message -> text(message).equals("99"));
          stack.api("DELETE", right);
          stack.api("POST", "/keys/rotate");
          stack.awaitFeed();
          bed.renew();
        }
        bed.publish("sealed/rekey", utf8(i));
      }
      bed.publish("sealed/rekey-end", utf8("end"));
      assertThat(text(leavers.next())).isEqualTo("end");
    }

    try (PropolisClient back = Principal.connect(away)) {
      for (int i = 0; i < 200; i++) {
        assertThat(text(queued.next())).isEqualTo(String.valueOf(i));
      }
      back.unsubscribe("sealed/rekey");
    }
  }

  @Test
  void requestIsAnsweredOnItsResponseTopicWithItsCorrelationData(TestStack stack) throws Exception {
    Principal user = stack.add("rekey-caller", "sealed/call/#");
    try (PropolisClient caller = user.connect();
        PropolisClient pump = user.connect()) {
      pump.subscribe(
          "sealed/call/pump",
          Qos.AT_LEAST_ONCE,
          request ->
              pump.publish(
                  Message.builder(request.message().responseTopic().orElseThrow())
                      .correlationData(request.message().correlationData().orElseThrow())
                      .payload(utf8("5 ml/h"))
                      .build()));
      Collector<ReceivedMessage> answers = Collector.subscribe(caller, "sealed/call/answer");
      for (byte call = 0; call < 2; call++) {
        caller.publish(
            Message.builder("sealed/call/pump")
                .responseTopic("sealed/call/answer")
                .correlationData(new byte[] {call})
                .build());

        ReceivedMessage answer = answers.next();
        assertThat(answer.message().correlationData()).contains(new byte[] {call});
        assertThat(List.of(text(answer), answer.protection()))
            .containsExactly("5 ml/h", ProtectionLevel.SEALED);
        pump.renew();
      }
    }
  }
}

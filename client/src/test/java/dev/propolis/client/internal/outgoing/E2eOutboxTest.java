package dev.propolis.client.internal.outgoing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.SyncMark;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How key deliveries go ahead of the messages that need them. */
class E2eOutboxTest {
  private final TestPeers peers = new TestPeers();
  private final Mqtls mqtls = TestPeers.mqtls(event -> {});
  private final List<Mqtt5Publish> sent = new CopyOnWriteArrayList<>();
  private final List<CompletableFuture<Void>> answers = new CopyOnWriteArrayList<>();
  private final Composer composer =
      new Composer(false, mqtls.publishing(), TestCredentials.noSources());
  private final Outbox outbox =
      new Outbox(
          composer,
          packet -> {
            answers.add(new CompletableFuture<>());
            sent.add(packet);
            return answers.get(answers.size() - 1);
          },
          refused -> new CompletableFuture<>(),
          (topic, failure) -> {});
  private Credentials bed;
  private SyncMark request;

  @BeforeEach
  void connect() throws Exception {
    bed = peers.of("bed", "e2e/#", "propolis-e2e/#");
    request = mqtls.onConnecting(bed).extension().request();
    mqtls.onConnected(true, false);
    for (String name : List.of("a", "b")) {
      arrives(ControlTopics.OFFERS + name, TestPeers.offer(peers.of(name, "e2e/#"), "#"));
    }
  }

  private void arrives(String topic, byte[] payload) {
    mqtls.onArrival(Mqtt5Publish.builder().topic(topic).payload(payload).build());
  }

  private CompletableFuture<Void> publishWith(int window) {
    arrives(ControlTopics.SYNC + "bed", request.toByteArray());
    outbox.resume(bed, window);
    return outbox.add(Message.builder("e2e/x").build());
  }

  private List<String> topics() {
    return sent.stream()
        .map(packet -> packet.getTopic().toString().replace(ControlTopics.KEYS, "key "))
        .toList();
  }

  @Test
  void messageWaitsForTheAnswerToItsOwnRequest() {
    arrives(ControlTopics.SYNC + "bed", new SyncMark(request.nonce() - 1, 0, 0).toByteArray());
    assertThat(composer.publish(Message.builder("e2e/x").build(), Duration.ZERO, bed, null))
        .isInstanceOf(Composer.Step.AwaitInLine.class);
    var unused = publishWith(10);
    assertThat(topics()).containsExactly("key a", "key b", "e2e/x");
  }

  @Test
  void keysCountTowardsTheBrokersWindow() {
    var unused = publishWith(1);
    assertThat(topics()).containsExactly("key a");
    answers.get(0).complete(null);
    answers.get(1).complete(null);
    assertThat(topics()).containsExactly("key a", "key b", "e2e/x");
  }

  @Test
  void keyThatIsLostWithItsConnectionGoesAgainBeforeTheMessage() {
    var unused = publishWith(10);
    answers.get(0).complete(null);
    answers.subList(1, 3).forEach(answer -> answer.completeExceptionally(new IOException("reset")));
    outbox.resume(bed, 10);
    assertThat(topics().subList(3, sent.size())).containsExactly("key b", "e2e/x");
  }

  @Test
  void refusedKeyFailsThePublishThoughTheBrokerTakesTheMessage() {
    CompletableFuture<Void> done = publishWith(10);
    answers
        .get(0)
        .completeExceptionally(
            new PropolisException(PropolisException.Kind.REFUSED, "no", 0x87, null));
    answers.forEach(answer -> answer.complete(null));
    assertThatThrownBy(done::join).hasMessageContaining("cannot deliver the key");
  }

  @Test
  void retainedMessagesWillsAndControlTopicsAreRefused() {
    assertThatThrownBy(
            () ->
                composer.publish(
                    Message.builder("e2e/x").retain(true).build(), Duration.ZERO, bed, null))
        .hasMessageContainingAll("retained", "sealed");
    assertThatThrownBy(() -> composer.will(Message.builder("e2e/x").build(), bed))
        .hasMessageContainingAll("Will", "sealed");
    assertThatThrownBy(
            () ->
                composer.publish(
                    Message.builder(ControlTopics.KEYS + "a").build(), Duration.ZERO, bed, null))
        .hasMessageContaining("reserved");
  }

  @Test
  void knowsWhenARecordInFlightIsUnderAGrantThatHasBeenReplaced() throws Exception {
    var unused = publishWith(10);
    Credentials renewed = peers.of("bed", "e2e/#");
    assertThat(
            List.of(outbox.hasSealedUnderOtherThan(bed), outbox.hasSealedUnderOtherThan(renewed)))
        .containsExactly(false, true);

    answers.forEach(answer -> answer.complete(null));
    assertThat(outbox.hasSealedUnderOtherThan(renewed)).isFalse();
  }
}

package dev.propolis.client.internal.outgoing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisException;
import dev.propolis.client.PropolisException.Kind;
import dev.propolis.client.internal.credentials.Sealing;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxTest {
  private final PropolisException policyChanged =
      new PropolisException(Kind.REFUSED, "", 0x87, "policy_changed");

  private final List<Mqtt5Publish> sent = new ArrayList<>();
  private final List<CompletableFuture<Void>> answers = new ArrayList<>();
  private final CompletableFuture<Void> renewal = new CompletableFuture<>();
  private int renewalsAsked;
  private final List<String> ownFailures = new CopyOnWriteArrayList<>();
  private final Outbox outbox =
      new Outbox(
          composer(false),
          packet -> {
            sent.add(packet);
            answers.add(new CompletableFuture<>());
            return answers.get(answers.size() - 1);
          },
          refused -> {
            renewalsAsked++;
            return renewal;
          },
          (topic, failure) -> ownFailures.add(topic));
  private final TestCredentials first = new TestCredentials();

  private static Composer composer(boolean mqtt311) {
    return new Composer(
        mqtt311, TestPeers.mqtls(event -> {}).publishing(), TestCredentials.noSources());
  }

  private CompletableFuture<Void> add(String topic) {
    return outbox.add(
        Message.builder(topic)
            .payload("private".getBytes(UTF_8))
            .userProperty("patient", "private")
            .build());
  }

  private Envelope envelope(int index) throws FormatException {
    return Envelope.parse(sent.get(index).getPayloadAsBytes(), Leg.UP);
  }

  private static Kind failureOf(CompletableFuture<Void> future) {
    return Failures.translate(catchThrowable(future::join)).kind();
  }

  @Test
  void sealedPacketShowsNeitherPayloadNorProperties() {
    outbox.resume(first.credentials, 10);
    var unused = add("sealed/a");
    assertThat(sent.get(0).getPayloadAsBytes()).asString(ISO_8859_1).doesNotContain("private");
    assertThat(sent.get(0).getUserProperties().asList()).isEmpty();
    assertThat(first.credentials.toString()).doesNotContain("the-token");
    assertThat(first.credentials.access().toString()).doesNotContain("the-token");
  }

  @Test
  void nothingLeavesWithoutItsProtection() {
    outbox.resume(new TestCredentials(Duration.ofHours(1), false).credentials, 10);
    assertThat(failureOf(add("sealed/a"))).isEqualTo(Kind.PROTECTION_UNAVAILABLE);

    renewal.complete(null);
    assertThat(failureOf(add("unknown/a"))).isEqualTo(Kind.REFUSED);
    outbox.resume(new TestCredentials(Duration.ZERO, true).credentials, 10);
    assertThat(add("plain/a")).as("waits for a live grant").isNotDone();
    assertThat(sent).isEmpty();
  }

  @Test
  void onlyWhatFailsBeforeItLeavesIsAnOwnFailure() {
    outbox.resume(first.credentials, 10);
    renewal.complete(null);
    assertThat(failureOf(add("unknown/a"))).isEqualTo(Kind.REFUSED);
    CompletableFuture<Void> sentOff = add("plain/a");
    answers.get(0).completeExceptionally(new PropolisException(Kind.REFUSED, "", 0x87, null));

    assertThat(failureOf(sentOff)).isEqualTo(Kind.REFUSED);
    assertThat(ownFailures).containsExactly("unknown/a");
  }

  @Test
  void developmentTeeStandsAgainstSealingUnlessItIsAccepted() {
    var simulator = first.credentials.grant().relay();
    assertThat(Sealing.of(false, false).obstacle(simulator)).isPresent();
    assertThat(Sealing.of(false, true).obstacle(simulator)).isEmpty();
  }

  @Test
  void messagesUnderALostKeyAreSealedAnewInTheirOrder() throws Exception {
    outbox.resume(first.credentials, 10);
    List<CompletableFuture<Void>> done = new ArrayList<>(List.of(add("sealed/a"), add("sealed/a")));
    TestCredentials second = new TestCredentials();
    outbox.resume(second.credentials, 10);
    done.add(add("sealed/a"));
    assertThat(sent).hasSize(2);
    for (int index : new int[] {1, 0}) {
      answers.get(index).completeExceptionally(new PropolisException(Kind.REFUSED, "", 0x83, null));
    }
    for (int index = 2; index < 5; index++) {
      assertThat(envelope(index).keyId()).isEqualTo(second.keyId());
      assertThat(envelope(index).provenance().sequence()).isEqualTo(index - 1);
      answers.get(index).complete(null);
    }
    assertThat(done)
        .allSatisfy(future -> assertThat(future).succeedsWithin(Duration.ofSeconds(30)));
  }

  @Test
  void lateNewsOfALostConnectionDoesNotStallTheNextOne() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> done = add("plain/a");
    outbox.pause();
    outbox.resume(first.credentials, 10);
    answers.get(0).completeExceptionally(new IOException("closed"));
    assertThat(sent).hasSize(2);
    assertThat(done).isNotDone();
  }

  @Test
  void refusedMessageIsNotSentForEver() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> done = add("sealed/a");
    for (int attempt = 0; attempt < 4; attempt++) {
      answers
          .get(attempt)
          .completeExceptionally(new PropolisException(Kind.REFUSED, "", 0x83, null));
    }
    assertThat(failureOf(done)).isEqualTo(Kind.REFUSED);
    assertThat(sent).hasSize(4);
  }

  @Test
  void timeInTheOutboxCountsTowardsExpiryButNotAge() {
    Composer composer = composer(false);
    Message message = Message.builder("sealed/a").expiry(Duration.ofHours(1)).build();
    var late =
        (Composer.Step.Ready)
            composer.publish(message, Duration.ofMinutes(59), first.credentials, null);
    Provenance provenance = late.numbering().provenance();
    assertThat(provenance.sentAt()).isAfterOrEqualTo(TestCredentials.NOW);
    assertThat(provenance.expiresAt()).isEqualTo(provenance.sentAt().plusSeconds(60));
    assertThat(late.packet().getMessageExpiryInterval()).hasValue(60);
    assertThatThrownBy(
            () -> composer.publish(message, Duration.ofHours(1), first.credentials, null))
        .hasMessageContaining("expired");
  }

  @Test
  void continuationMayWaitForAnotherPublishAndClosingFailsWhatIsInFlight() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> one = add("plain/a");
    CompletableFuture<Void> two = add("plain/a");
    CompletableFuture<Void> three = add("plain/a");
    CompletableFuture<Void> both = one.thenRun(two::join);
    answers.get(0).complete(null);
    answers.get(1).complete(null);
    assertThat(both).succeedsWithin(Duration.ofSeconds(30));
    outbox.close(Failures.notConnected("closed"));
    assertThat(failureOf(three)).isEqualTo(Kind.NOT_CONNECTED);
  }

  @Test
  void knowsWhenPlaintextInFlightMayNotBeSentAgain() throws Exception {
    outbox.resume(first.credentials, 10);
    var unused = List.of(add("plain/a"), add("sealed/a"));
    Policy policy = first.credentials.grant().policy();
    assertThat(outbox.mayResend(policy)).isTrue();
    assertThat(
            outbox.mayResend(
                new Policy(
                    policy.allowed(),
                    List.of(),
                    List.of(new Protection(TopicFilter.of("#"), ProtectionLevel.SEALED)))))
        .isFalse();
  }

  @Test
  void messagesThatWaitForANewRightKeepTheirOrderAndHoldUpNoOtherTopic() throws Exception {
    outbox.resume(
        new TestCredentials(Duration.ofHours(1), true, List.of("plain/#")).credentials, 10);
    var unused = List.of(add("sealed/a"), add("sealed/a"), add("plain/a"));
    assertThat(sent).extracting(packet -> packet.getTopic().toString()).containsExactly("plain/a");
    answers.get(0).complete(null);

    outbox.resume(first.credentials, 10);
    renewal.complete(null);
    assertThat(renewalsAsked).isOne();
    assertThat(List.of(envelope(1), envelope(2)))
        .extracting(each -> each.provenance().sequence())
        .containsExactly(1L, 2L);
  }

  @Test
  void messageThatTheBrokerRefusesIsTriedUnderOneNewTokenAndNoMore() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> done = add("plain/a");
    answers.get(0).completeExceptionally(policyChanged);
    assertThat(sent).hasSize(1);
    renewal.complete(null);
    answers.get(1).completeExceptionally(policyChanged);

    PropolisException failure = Failures.translate(catchThrowable(done::join));
    assertThat(failure).hasMessageContaining("plain/a");
    assertThat(failure.reason()).contains("policy_changed");
    assertThat(sent).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"TOKEN_EXPIRED, 0x87, token_expired, 1", "REFUSED, 0x83, stale_key, 4"})
  void messageThatMeetsTheGrantsEndWaitsOutAnOutageOfTheServer(
      Kind kind, int code, String reason, int refusals) {
    renewal.completeExceptionally(new IOException("the server is down"));
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> done = add("sealed/a");
    for (int attempt = 0; attempt < refusals; attempt++) {
      answers.get(attempt).completeExceptionally(new PropolisException(kind, "", code, reason));
    }
    var unused = add("plain/later");
    assertThat(sent).hasSize(refusals);

    outbox.resume(new TestCredentials().credentials, 10);
    answers.get(refusals).complete(null);

    assertThat(done).succeedsWithin(Duration.ofSeconds(30));
    assertThat(sent.subList(refusals, sent.size()))
        .extracting(packet -> packet.getTopic().toString())
        .containsExactly("sealed/a", "plain/later");
    outbox.close(Failures.notConnected("closed"));
  }

  @Test
  void refusedPlaintextIsNotSentAgainIfNoNewTokenComes() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> done = add("plain/a");
    answers.get(0).completeExceptionally(policyChanged);
    renewal.completeExceptionally(new IOException("the server is down"));
    assertThat(failureOf(done)).isEqualTo(Kind.REFUSED);
    assertThat(sent).hasSize(1);
  }

  @Test
  void messageThatKeepsEndingTheConnectionFailsAndItsNeighbourDoesNot() {
    outbox.resume(first.credentials, 10);
    CompletableFuture<Void> culprit = add("plain/culprit");
    CompletableFuture<Void> neighbour = add("plain/neighbour");
    for (int loss = 0; loss < 4; loss++) {
      outbox.pause();
      outbox.onUnexplainedLoss();
      List.copyOf(answers)
          .forEach(answer -> answer.completeExceptionally(new IOException("closed")));
      outbox.resume(first.credentials, 10);
    }
    answers.get(answers.size() - 1).complete(null);
    assertThat(failureOf(culprit)).isEqualTo(Kind.REFUSED);
    assertThat(neighbour).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void mqtt311DoesNotDropPropertiesSilently() {
    Message message = Message.builder("plain/a").expiry(Duration.ofHours(1)).build();
    assertThatThrownBy(
            () -> composer(true).publish(message, Duration.ZERO, first.credentials, null))
        .hasMessageContaining("MQTT 3.1.1 cannot carry");
  }

  @Test
  void queueIsBounded() {
    List<CompletableFuture<Void>> waiting =
        Stream.generate(() -> add("plain/a")).limit(10_000).toList();
    assertThat(waiting).noneMatch(CompletableFuture::isDone);
    assertThat(failureOf(add("plain/a"))).isEqualTo(Kind.QUEUE_FULL);
  }

  @Test
  void queueIsBoundedInBytesToo() {
    Message image = Message.builder("plain/a").payload(new byte[16 << 20]).build();
    List<CompletableFuture<Void>> waiting =
        IntStream.range(0, 16).mapToObj(i -> outbox.add(image)).toList();

    assertThat(failureOf(outbox.add(image))).isEqualTo(Kind.QUEUE_FULL);
    assertThat(waiting).noneMatch(CompletableFuture::isDone);

    outbox.failWaiting(Failures.notConnected("gone"));
    assertThat(outbox.add(image)).isNotDone();
  }

  @Test
  void protectedOnlyMessageNeverLeavesOnAPlainTopic() {
    outbox.resume(first.credentials, 10);

    CompletableFuture<Void> refused =
        outbox.add(Message.builder("plain/a").protectedOnly().build());
    var unused = outbox.add(Message.builder("sealed/a").protectedOnly().build());

    assertThat(failureOf(refused)).isEqualTo(Kind.PROTECTION_UNAVAILABLE);
    assertThat(sent).extracting(packet -> packet.getTopic().toString()).containsExactly("sealed/a");
  }
}

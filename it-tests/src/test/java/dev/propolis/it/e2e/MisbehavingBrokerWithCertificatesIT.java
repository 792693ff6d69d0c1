package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.e2e.MisbehavingBroker.Sent;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Program;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.Signer;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MisbehavingBrokerWithCertificatesIT extends MisbehavingBrokerChecks {
  private Pki pki;

  private Pki pki() throws Exception {
    if (pki == null) {
      pki = new Pki(dir);
    }
    return pki;
  }

  @Override
  PropolisClientBuilder member(String name) throws Exception {
    return pki().client(name, ALL);
  }

  @Override
  List<String> trustOptions() throws Exception {
    return List.of("--ca=" + pki().caFile);
  }

  @Override
  Signer signerOfMember(String name) throws Exception {
    return pki().issue(name).signer();
  }

  @Override
  Signer signerOfImpostor(String name) throws Exception {
    return new Pki(dir.resolve("impostor")).issue(name).signer();
  }

  @Test
  void peerThatTheAuthorizerTurnsDownIsShutOutAtTheNextRenewal() throws Exception {
    Set<String> allowed = ConcurrentHashMap.newKeySet();
    allowed.addAll(List.of("CN=nurse", "CN=" + writerName));
    Collector<ClientEvent> events = new Collector<>();
    Insider nurse = new Insider(signerOfMember("nurse"), "nurse", ALL, HOUR).offersAt(broker);
    Insider expired =
        new Insider(
                pki().issue("old", "EC", Instant.now().minus(Duration.ofDays(2))).signer(),
                "old",
                ALL,
                HOUR)
            .offersAt(broker);
    try (PropolisClient strict =
        connect(
            member("strict")
                .onEvent(events)
                .trustPeers(
                    pki().caFile,
                    (peer, role, topic) -> {
                      assertThat(topic).startsWith("hostile-e2e/");
                      return allowed.contains(peer.getSubjectX500Principal().getName());
                    }))) {
      Collector<ReceivedMessage> fromWriter = Collector.subscribe(strict, "hostile-e2e/b");
      broker.withhold(TOPIC);
      strict.publish(TOPIC, utf8("before"));
      writer.publish("hostile-e2e/b", utf8("before"));
      assertThat(text(fromWriter.next())).isEqualTo("before");
      allowed.clear();
      strict.renew();
      strict.publish(TOPIC, utf8("after"));
      writer.publish("hostile-e2e/b", utf8("after"));
      assertThat(nurse.canRead(broker, broker.withheld.next())).isTrue();
      assertThat(nurse.canRead(broker, broker.withheld.next())).isFalse();
      assertThat(expired.keysAt(broker)).isEmpty();
      events.next(event -> event.toString().contains(writerName + " may n"));
      assertThat(fromWriter.rest()).isEmpty();
    }
  }

  @Test
  void hardRestartsNeverRepeatAKeyAndNonce() throws Exception {
    Insider insider = new Insider(signerOfMember("insider"), "insider", ALL, HOUR).offersAt(broker);
    Path config =
        pki()
            .properties(
                "device",
                broker.port(),
                Path.of(stack.get("ca_file")),
                "e2e.topics=" + ALL,
                "e2e.subscribers=*");
    for (int run = 0; run < 3; run++) {
      try (Program device =
          new Program(Program.launcher("pub", "--config", config, "-t", TOPIC, "-q", 1, "-l"))) {
        device.stdin().write(utf8("reading\n".repeat(20)));
        device.stdin().flush();
        for (int i = 0; i < 20; i++) {
          assertThat(text(messages.next())).isEqualTo("reading");
        }
        device.handle().destroyForcibly();
      }
    }
    Map<Bytes, PayloadKey> keys =
        insider.keysAt(broker).stream()
            .map(KeyDelivery.Contents::key)
            .collect(Collectors.toMap(PayloadKey::chain, key -> key));
    Set<Bytes> cipherKeys = new HashSet<>();
    Set<List<Object>> pairs = new HashSet<>();
    for (Sent sent :
        broker.published.stream().filter(each -> each.topic().equals(TOPIC)).toList()) {
      byte[] signed = sent.payload();
      E2eRecord record = E2eRecord.parse(signed);
      Envelope envelope = Insider.envelopeOf(signed);
      Bytes cipherKey =
          Bytes.copyOf(
              keys.get(record.chain())
                  .at(record.step())
                  .secret()
                  .hkdfSha256(envelope.salt().toByteArray(), "propolis signed v1", 16));
      cipherKeys.add(cipherKey);
      pairs.add(List.of(cipherKey, envelope.counter()));
    }
    assertThat(cipherKeys).hasSize(3);
    assertThat(pairs).hasSize(60);
    assertThat(readerEvents.rest()).isEmpty();
  }

  @Test
  void commandLinePrintsWhatTheBrokerHasDone() throws Exception {
    Path config =
        pki()
            .properties(
                "desk",
                broker.port(),
                Path.of(stack.get("ca_file")),
                "e2e.topics=" + ALL,
                "e2e.publishers=" + writerName);
    try (Program sub =
        new Program(Program.launcher("sub", "--config", config, "-t", ALL, "-C", 3))) {
      sub.awaitOutput("subscribed");
      Sent first = intercept("1");
      Sent second = intercept("2");
      Stream.of(second, first, second).forEach(broker::send);
      broker.send(TOPIC, utf8("plaintext"));
      broker.send(TOPIC, Arrays.copyOf(first.payload(), 10));
      broker.send(intercept("3"));
      Program.Result result = sub.finish(Program.PATIENCE).succeeded();
      assertThat(result.stdout()).isEqualTo("2\n1\n3\n");
      assertThat(result.stderr())
          .containsSubsequence(
              "gap on " + TOPIC, "reordered on", "duplicate on", "forged on", "unreadable on");
    }
  }

  @Test
  void subscriberAsksAgainForAKeyThatWasDropped() throws Exception {
    broker.withhold(ControlTopics.KEYS);
    writer.publish(TOPIC, utf8("lost"));
    broker.withhold(null);
    assertThat(readerEvents.next().kind()).isEqualTo(ClientEvent.Kind.UNREADABLE);
    await()
        .atMost(Program.PATIENCE)
        .until(
            () -> {
              writer.publish(TOPIC, utf8("again"));
              return !messages.rest().isEmpty();
            });
    assertThat(text(messages.next())).isEqualTo("again");
  }
}

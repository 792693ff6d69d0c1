package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.bootstrap.PemIdentity;
import dev.propolis.client.internal.bootstrap.Standalone;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.server.ServerTrust;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.ReconnectSettings;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.SessionSettings;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Network;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.it.ace.PasswordExtension;
import dev.propolis.it.e2e.Pki;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.e2e.Offer;
import dev.propolis.protocol.internal.e2e.OfferKey;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Figures 4 and 5 of the MQTLS paper: what it takes a publisher to connect and publish once, with
 * P-256 certificates and the ClientHello carrier, beside plain MQTT on the same TLS engine.
 */
class MqtlsBench {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final int WARM_UP_ROUNDS = Plan.QUICK ? 200 : 2000;
  private static final int ROUNDS = Plan.QUICK ? 50 : 2500;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private record Cost(long delayNanos, long cpuNanos) {}

  /**
   * One way to publish. A publisher that keeps its keys has delivered them by its second
   * connection.
   */
  private record Arm(String name, String topic, Supplier<PublisherKeys> keys) {
    static Arm keepingKeys(String name, String topic) {
      PublisherKeys kept = new PublisherKeys();
      return new Arm(name, topic, () -> kept);
    }
  }

  private final Events events =
      new Events(
          event -> {
            throw new AssertionError(event);
          });
  private Route route;
  private Credentials credentials;

  @Test
  void connectAndPublishOnce(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir.resolve("stack"));
        BrokerCopy broker =
            new BrokerCopy(stack, dir.resolve("broker")).secondListener("next-extension")) {
      BrokerCopy.install(
          broker.extension.resolveSibling("passwords"), PasswordExtension.class, 1000);
      broker.start().awaitFeed();
      Pki pki = new Pki(dir.resolve("pki"));
      prepare(stack, broker, pki);
      Arm plain = Arm.keepingKeys("plain TLS", "plain");
      List<Arm> after =
          List.of(
              plain, Arm.keepingKeys("unsigned", "unsigned"), Arm.keepingKeys("signed", "signed"));
      List<Arm> before =
          List.of(
              plain,
              new Arm("unsigned", "unsigned", PublisherKeys::new),
              new Arm("signed", "signed", PublisherKeys::new));
      Pki.Member own = pki.issue("reader");
      Collector<ReceivedMessage> messages = new Collector<>();
      try (PropolisClient reader =
          Principal.connect(
              PropolisClient.builder()
                  .broker("127.0.0.1", broker.secondPort)
                  .caFile(Path.of(stack.get("ca_file")))
                  .brokerLogin("any", "sesame")
                  .certificate(own.certificate(), own.key())
                  .trustPeers(pki.caFile, (peer, role, topic) -> true)
                  .protect("signed")
                  .protectUnsigned("unsigned"))) {
        int subscribers = 0;
        for (int wanted : List.of(1, 10, 100, 1000)) {
          for (; subscribers < wanted; subscribers++) {
            leaveOffer(broker, pki, "desk" + subscribers);
          }
          if (wanted == 1) {
            measure(before, WARM_UP_ROUNDS / 2);
            measure(after, WARM_UP_ROUNDS);
          }
          report("before", wanted, before, measure(before, Math.max(5, 300 / wanted)));
          measure(after, 100);
          report("after", wanted, after, measure(after, ROUNDS));
        }
        for (Arm arm : after) {
          reader.subscribe(arm.topic(), Qos.AT_LEAST_ONCE, messages);
          publishOnce(arm);
          assertThat(messages.next().payload()).hasSize(100);
        }
      }
    }
  }

  private void prepare(TestStack stack, BrokerCopy broker, Pki pki) throws Exception {
    Pki.Member member = pki.issue("publisher");
    Standalone standalone = new Standalone();
    standalone.identity(PemIdentity.read(member.certificate(), member.key()));
    standalone.trustPeers(pki.caFile, (peer, role, topic) -> true);
    standalone.protect("signed", false);
    standalone.protect("unsigned", true);
    credentials = standalone.authority(Duration.ZERO).fetch(null);
    route =
        new Route(
            Network.direct(InetSocketAddress.createUnresolved("127.0.0.1", broker.secondPort)),
            ServerTrust.of(stack.trust()),
            List.of(),
            List.of(),
            ProofMethod.EXPORTER,
            false,
            new Route.Tokenless("any", "sesame"));
  }

  /**
   * The subscribers are away while the publisher is measured: on two cores their work would count
   * as its delay.
   */
  private static void leaveOffer(BrokerCopy broker, Pki pki, String name) throws Exception {
    Instant now = Instant.now();
    Offer offer =
        Offer.create(
            pki.issue(name).signer(),
            name,
            OfferKey.generate(),
            now,
            now.plus(HOUR),
            List.of(TopicFilter.of("#")));
    try (RawClient raw = broker.rawOnSecond()) {
      raw.exchange(Packets.connect(name, false, new byte[0], null, "any", "sesame"))
          .is(Packets.CONNACK, 0);
      raw.publish(ControlTopics.OFFERS + name, offer.toByteArray()).is(Packets.PUBACK, 0);
    }
  }

  /** Takes the arms in turn, in an order that changes with each round. */
  private Map<Arm, List<Cost>> measure(List<Arm> arms, int rounds) {
    Map<Arm, List<Cost>> costs = new HashMap<>();
    List<Arm> order = new ArrayList<>(arms);
    Random random = new Random(1);
    for (int round = 0; round < rounds; round++) {
      Collections.shuffle(order, random);
      order.forEach(
          arm -> costs.computeIfAbsent(arm, first -> new ArrayList<>()).add(publishOnce(arm)));
    }
    return costs;
  }

  private Cost publishOnce(Arm arm) {
    Set<TopicFilter> announced = arm.topic().equals("plain") ? null : Set.of();
    Session session =
        new Session(
            new SessionSettings(
                new ConnectSettings(
                    "",
                    Duration.ZERO,
                    true,
                    Duration.ofMinutes(1),
                    ConnectSettings.MAX_RECEIVE_MAXIMUM,
                    1 << 20,
                    Optional::empty,
                    List.of()),
                ReconnectSettings.NEVER,
                new Inbox.Settings(new Handlers(null), false, HOUR, null),
                InboundQueue.Limits.DEFAULT,
                new Mqtls.Settings(arm.keys().get(), new SubscriberKeys(HOUR, null), announced)),
            cnonce -> credentials,
            new Connection(route),
            events);
    Message message = Message.builder(arm.topic()).payload(new byte[100]).build();
    long[] threads = THREADS.getAllThreadIds();
    long[] cpuBefore = LongStream.of(threads).map(THREADS::getThreadCpuTime).toArray();
    long start = System.nanoTime();
    session.connect().join();
    session.publish(message).join();
    long delay = System.nanoTime() - start;
    long cpu =
        IntStream.range(0, threads.length)
            .mapToLong(i -> Math.max(0, THREADS.getThreadCpuTime(threads[i]) - cpuBefore[i]))
            .sum();
    session.disconnect(Goodbye.NORMAL).join();
    return new Cost(delay, cpu);
  }

  private static void report(
      String when, int subscribers, List<Arm> arms, Map<Arm, List<Cost>> costs) throws IOException {
    List<Cost> plain = costs.get(arms.get(0));
    for (Arm arm : arms) {
      List<Cost> own = costs.get(arm);
      Results.add(
          String.format(
              Locale.ROOT,
              "MQTLS, %s delivery, %d subscribers, %s (n = %d): delay %s, CPU %s",
              when,
              subscribers,
              arm.name(),
              own.size(),
              beside(own, plain, Cost::delayNanos),
              beside(own, plain, Cost::cpuNanos)));
    }
  }

  private static String beside(List<Cost> own, List<Cost> plain, ToLongFunction<Cost> part) {
    double median = quantile(own, part, 0.5);
    return String.format(
        Locale.ROOT,
        "%.2f ms (quartiles %.2f to %.2f, %+.1f%%)",
        median / 1e6,
        quantile(own, part, 0.25) / 1e6,
        quantile(own, part, 0.75) / 1e6,
        100 * (median / quantile(plain, part, 0.5) - 1));
  }

  private static double quantile(List<Cost> costs, ToLongFunction<Cost> part, double rank) {
    return costs.stream().mapToLong(part).sorted().toArray()[(int) (rank * costs.size())];
  }
}

package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Kills the relay, the broker and the authorization server while numbered sealed messages flow. */
public final class Chaos {
  private static final int MAX_UNACKNOWLEDGED = 400;
  private static final List<Qos> LEVELS = List.of(Qos.AT_LEAST_ONCE, Qos.EXACTLY_ONCE);

  private enum Fault {
    RELAY,
    BROKER,
    SERVER
  }

  /** The authorization server is killed once. {@code seed} decides when each fault comes. */
  public record Plan(int messages, int relayKills, int brokerKills, long seed) {}

  private final TestStack stack;
  private final BrokerCopy broker;
  private final Queue<ClientEvent> events = new ConcurrentLinkedQueue<>();

  public Chaos(TestStack stack, BrokerCopy broker) {
    this.stack = stack;
    this.broker = broker;
  }

  /**
   * Fails unless two subscribers each get every message, in order, once. Returns the clients'
   * events by kind.
   */
  public Map<ClientEvent.Kind, Long> run(Plan plan) throws Exception {
    Principal ward = stack.add("chaos", "sealed/chaos/#");
    List<PropolisClient> clients = new ArrayList<>();
    try {
      List<Collector<ReceivedMessage>> inboxes = List.of(new Collector<>(), new Collector<>());
      for (Collector<ReceivedMessage> inbox : inboxes) {
        connect(ward, clients, inbox).subscribe("sealed/chaos/#", Qos.EXACTLY_ONCE, inbox);
      }
      List<PropolisClient> publishers =
          List.of(connect(ward, clients, message -> {}), connect(ward, clients, message -> {}));
      publishThroughFaults(plan, publishers);

      for (Collector<ReceivedMessage> inbox : inboxes) {
        int[] expected = {0, 1};
        for (int received = 0; received < plan.messages(); received++) {
          ReceivedMessage message = inbox.next();
          int stream = message.topic().endsWith("0") ? 0 : 1;
          assertThat(Collector.text(message))
              .as("seed %d; %s", plan.seed(), events)
              .isEqualTo(String.valueOf(expected[stream]));
          expected[stream] += 2;
        }
        publishers.get(0).publish("sealed/chaos/end", Collector.utf8(inboxes.indexOf(inbox)));
        assertThat(
                inbox
                    .next(
                        message ->
                            !message.topic().endsWith("end")
                                || Collector.text(message)
                                    .equals(String.valueOf(inboxes.indexOf(inbox))))
                    .topic())
            .endsWith("end");
      }
      return events.stream()
          .collect(Collectors.groupingBy(ClientEvent::kind, TreeMap::new, Collectors.counting()));
    } finally {
      clients.forEach(PropolisClient::close);
    }
  }

  private PropolisClient connect(
      Principal principal, List<PropolisClient> clients, Consumer<ReceivedMessage> inbox) {
    PropolisClient client =
        Principal.connect(
            principal
                .builder()
                .broker("127.0.0.1", broker.port)
                .clientIdSuffix("c" + clients.size())
                .persistentSession(Duration.ofHours(1), inbox)
                .onEvent(events::add));
    clients.add(client);
    return client;
  }

  private void publishThroughFaults(Plan plan, List<PropolisClient> publishers) throws Exception {
    Map<Integer, Fault> faults = schedule(plan);
    Deque<CompletableFuture<Void>> unacknowledged = new ArrayDeque<>();
    for (int number = 0; number < plan.messages(); number++) {
      int stream = number % 2;
      unacknowledged.add(
          publishers
              .get(stream)
              .async()
              .publish(
                  Message.builder("sealed/chaos/" + stream)
                      .qos(LEVELS.get(stream))
                      .payload(Collector.utf8(number))
                      .build()));
      if (unacknowledged.size() > MAX_UNACKNOWLEDGED) {
        unacknowledged.remove().get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      }
      if (faults.containsKey(number)) {
        strike(faults.get(number));
      }
    }
    for (CompletableFuture<Void> publish : unacknowledged) {
      publish.get(Program.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  /** Each fault has a stretch of its own, so that traffic has resumed by the time it comes. */
  private static Map<Integer, Fault> schedule(Plan plan) {
    List<Fault> faults = new ArrayList<>(List.of(Fault.SERVER));
    faults.addAll(Collections.nCopies(plan.relayKills(), Fault.RELAY));
    faults.addAll(Collections.nCopies(plan.brokerKills(), Fault.BROKER));
    Random random = new Random(plan.seed());
    Collections.shuffle(faults, random);
    int stretch = plan.messages() / faults.size();
    Map<Integer, Fault> byNumber = new HashMap<>();
    for (int i = 0; i < faults.size(); i++) {
      byNumber.put(
          i * stretch + MAX_UNACKNOWLEDGED + 1 + random.nextInt(stretch - MAX_UNACKNOWLEDGED - 1),
          faults.get(i));
    }
    return byNumber;
  }

  private void strike(Fault fault) throws Exception {
    switch (fault) {
      case RELAY -> broker.killRelay();
      case BROKER -> {
        broker.kill();
        broker.start();
      }
      case SERVER -> stack.killAndRestartServer();
    }
  }
}

package dev.propolis.bench.broker;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.it.support.Principal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What an e2e topic's first message costs, since its keys go ahead of it. The peers have grants.
 */
class KeyDeliveryBench {
  private static final int SUBSCRIBERS = Integer.getInteger("propolis.bench.subscribers", 1000);
  private static final int TOPICS = Plan.QUICK ? 2000 : 20_000;

  @TempDir static Path dir;
  private static Site site;

  @BeforeAll
  static void start() throws Exception {
    site = new Site(dir);
  }

  @AfterAll
  static void stop() throws IOException {
    site.close();
  }

  /** The subscribers are away: on two cores their work would count as the publisher's delay. */
  @Test
  void firstMessageToManySubscribers() throws Exception {
    String topic = "e2e/crowd";
    Crowd.run(
        SUBSCRIBERS,
        4,
        i -> {
          try (PropolisClient reader =
              Principal.connect(
                  client(topic).persistentSession(Duration.ofHours(1), message -> {}))) {
            reader.subscribe(topic, Qos.AT_LEAST_ONCE, message -> {});
          }
          return i;
        });
    String name = SUBSCRIBERS + " subscribers, grants";
    Results.figure(
        "first_e2e_message",
        name,
        "ms",
        Samples.alternate(Map.of(name, () -> firstMessageMillis(topic))).get(name));
  }

  @Test
  void oneMessageOnEachOfManyTopics() throws Exception {
    Map<String, Samples> rates =
        Samples.alternate(
            Map.of("e2e", () -> rate("e2e/many/"), "sealed", () -> rate("sealed/many/")));
    Results.contrast(
        "new_topics",
        "e2e against sealed, " + TOPICS + " topics, QoS 1",
        "deliveries/s",
        rates.get("e2e"),
        rates.get("sealed"));
  }

  private static double firstMessageMillis(String topic) throws Exception {
    try (PropolisClient writer = Principal.connect(client(topic))) {
      Message message =
          Message.builder(topic).qos(Qos.AT_LEAST_ONCE).payload(new byte[WholePath.SIZE]).build();
      awaitIdle();
      long start = System.nanoTime();
      writer.async().publish(message).join();
      return (System.nanoTime() - start) / 1e6;
    }
  }

  private static double rate(String prefix) throws Exception {
    String filter = prefix + "#";
    AtomicInteger topics = new AtomicInteger();
    try (WholePath path =
        WholePath.ofOurs(
            client(filter), client(filter), filter, () -> prefix + topics.incrementAndGet(), 1)) {
      awaitIdle();
      return path.flood(TOPICS);
    }
  }

  private static void awaitIdle() throws InterruptedException {
    Machine.awaitIdle(List.of(site.ours.process().handle(), ProcessHandle.current()));
  }

  private static PropolisClientBuilder client(String filter) throws Exception {
    return site.add(filter).builder().broker("127.0.0.1", site.ours.port);
  }
}

package dev.propolis.it.bridge;

import static dev.propolis.it.support.Collector.utf8;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.engine.Readings;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class KafkaBridgeIT {
  private static final int ROUND = 60;
  private static final int ROUNDS = 4;

  @TempDir Path home;

  private static String header(ConsumerRecord<String, String> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  private static Map<String, String> byKey(List<ConsumerRecord<String, String>> records) {
    Map<String, String> values = new LinkedHashMap<>();
    for (ConsumerRecord<String, String> record : records) {
      assertThat(values.computeIfAbsent(record.key(), key -> record.value()))
          .isEqualTo(record.value());
    }
    return values;
  }

  private static Program startBridge(Object[] command) throws IOException {
    return new Program(Program.launcher(command))
        .awaitOutput("forwarding messages from east")
        .awaitOutput("forwarding messages from west")
        .awaitOutput("forwarding the query");
  }

  @Test
  void nothingIsLostWhenKafkaTheBridgeOrABrokerIsKilled(TestStack stack) throws Exception {
    Principal sensor = stack.add("kb-sensor", "sealed/kb/#", "kb/plain", "sealed/kb-sums/out");
    Principal edge = stack.add("kb-bridge", "sealed/kb/#", "kb/plain", "sealed/kb-sums/out");
    try (Kafka kafka = new Kafka(home);
        BrokerCopy west = new BrokerCopy(stack, home.resolve("west"));
        LiveQuery query = new LiveQuery(stack, "kb-sums")) {
      kafka.start();
      west.start().awaitFeed();
      Principal source = query.addSource("a");
      query.deploySelect(Readings.COUNT);
      kafka.create("propolis.messages", "propolis.results");
      String settings = Files.readString(edge.config());
      Object[] command = {
        "bridge",
        "kafka",
        "--state",
        home.resolve("state"),
        "--max-delay",
        120,
        "--max-silence",
        120,
        "--kafka",
        Files.writeString(
            home.resolve("kafka.properties"),
            "\uFEFFsecurity.protocol=PLAINTEXT\r\nbootstrap.servers=" + kafka.address()),
        "--config",
        Files.writeString(home.resolve("east.properties"), settings),
        "-t",
        "sealed/kb/#",
        "-t",
        "kb/plain",
        "--query",
        "kb-sums",
        "--config",
        Files.writeString(
            home.resolve("west.properties"),
            settings.replace("broker.port=" + stack.port(), "broker.port=" + west.port)),
        "-t",
        "sealed/kb/#"
      };
      try (PropolisClient atEast = sensor.connect();
          PropolisClient atWest =
              Principal.connect(sensor.builder().broker("127.0.0.1", west.port))) {
        PropolisClient events = query.connect(source);
        BatchWriter writer = Readings.writer();
        Round round =
            number -> {
              for (int i = number * ROUND; i < (number + 1) * ROUND; i++) {
                atEast.publish(
                    Message.builder("sealed/kb/east")
                        .payload(utf8("east " + i))
                        .userProperty("propolis.origin", "forged")
                        .build());
                atWest.publish("sealed/kb/west", utf8("west " + i));
              }
              events.publish(
                  query.topicOf(source.name()),
                  Readings.batch(writer, number * 1000L, number + 1, (number + 1) * 1000L));
            };

        try (Program bridge = startBridge(command)) {
          atEast.publish("kb/plain", utf8("the broker could have made this up"));
          bridge.awaitOutput("kb/plain are not passed on");
          await()
              .atMost(Program.PATIENCE)
              .until(() -> Files.exists(home.resolve("state/east/kb-sums.state")));
          round.send(0);
          kafka.read("propolis.messages", records -> records.size() >= 2 * ROUND);
          kafka.read("propolis.results", records -> !records.isEmpty());
          kafka.kill();
          round.send(1);
          bridge.awaitOutput("waiting for Kafka");
          // It has these messages and Kafka does not, so an early acknowledgement would lose them.
          bridge.handle().destroyForcibly();
        }
        Path state = home.resolve("state/east/kb-sums.state");
        byte[] earlierState = Files.readAllBytes(state);
        round.send(2);
        try (Program bridge = startBridge(command)) {
          west.kill();
          west.start();
          kafka.start();
          atEast.publish("sealed/kb-sums/out", utf8("not from the query, so no cause for alarm"));
          round.send(3);

          checkMessages(
              kafka.read(
                  "propolis.messages", records -> byKey(records).size() >= 2 * ROUND * ROUNDS));
          checkResults(
              kafka.read("propolis.results", records -> byKey(records).size() >= 2 * ROUNDS));
          checkLargeMessage(atEast, kafka);
          assertThat(bridge.output()).doesNotContain("east 1", "violation");
        }

        // As after a kill that took the state's last writes. No key may get another value.
        Files.write(state, earlierState);
        try (OAuthLogin login = new OAuthLogin(kafka.token());
            Program withoutItsTopic = startOnAMissingTopic(login.settingsFor(kafka), edge);
            Program bridge = startBridge(command)) {
          assertThat(
                  byKey(
                          kafka.read(
                              "propolis.results",
                              records ->
                                  records.stream()
                                      .anyMatch(record -> record.value().contains("missing"))))
                      .keySet())
              .as(bridge.output())
              .filteredOn(key -> key.endsWith("-missing"))
              .hasSize(1);
          // Only a Kafka that has taken its login tells it so.
          withoutItsTopic.finish(Program.PATIENCE).failedWith("Kafka has no topic absent");
        }
      }
    }
  }

  private Program startOnAMissingTopic(String settings, Principal edge) throws IOException {
    Path file = Files.writeString(home.resolve("oauth.properties"), settings);
    return new Program(
        Program.launcher(
            "bridge",
            "kafka",
            "--kafka",
            file,
            "--name",
            "other",
            "--messages-topic",
            "absent",
            "--config",
            edge.config(),
            "-t",
            "sealed/kb/#"));
  }

  private interface Round {
    void send(int number) throws Exception;
  }

  private static void checkLargeMessage(PropolisClient sensor, Kafka kafka) {
    String image = Base64Url.encode(Entropy.bytes(1 << 20));
    sensor.publish("sealed/kb/image", utf8(image));

    List<ConsumerRecord<String, String>> parts =
        kafka
            .read(
                "propolis.messages",
                records -> records.stream().anyMatch(record -> record.key().endsWith("#2/2")))
            .stream()
            .filter(record -> record.key().contains("image"))
            .toList();

    assertThat(parts).map(record -> header(record, "propolis.part")).containsExactly("1/2", "2/2");
    assertThat(image.equals(parts.get(0).value() + parts.get(1).value())).isTrue();
  }

  private static void checkMessages(List<ConsumerRecord<String, String>> records) {
    for (String side : List.of("east", "west")) {
      List<ConsumerRecord<String, String>> ofSide =
          records.stream()
              .filter(record -> header(record, "propolis.broker").equals(side))
              .toList();
      assertThat(byKey(ofSide).values())
          .containsExactlyElementsOf(
              IntStream.range(0, ROUND * ROUNDS).mapToObj(i -> side + " " + i).toList());
      assertThat(ofSide)
          .allSatisfy(
              record -> {
                assertThat(header(record, "propolis.origin")).isEqualTo("kb-sensor");
                assertThat(header(record, "mqtt.topic")).isEqualTo("sealed/kb/" + side);
              });
    }
  }

  private static void checkResults(List<ConsumerRecord<String, String>> records)
      throws ParseException {
    List<String> keys = List.copyOf(byKey(records).keySet());
    for (int window = 0; window < ROUNDS; window++) {
      long count = window + 1L;
      assertThat(keys.get(2 * window)).isEqualTo(keys.get(2 * window + 1) + "-0");
      assertThat(JSONObjectUtils.parse(byKey(records).get(keys.get(2 * window))))
          .containsEntry("window_start", Instant.ofEpochSecond(window).toString())
          .containsEntry("values", Map.of("n", count, "total", count));
      assertThat(JSONObjectUtils.parse(byKey(records).get(keys.get(2 * window + 1))))
          .containsEntry("status", "complete")
          .containsEntry("rows", 1L);
    }
  }
}

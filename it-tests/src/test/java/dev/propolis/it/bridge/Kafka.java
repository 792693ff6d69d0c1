package dev.propolis.it.bridge;

import static org.awaitility.Awaitility.await;

import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A real single-node Kafka, in a process of its own on loopback. */
final class Kafka implements AutoCloseable {
  private final int port = BrokerCopy.freePort();
  private final Path settings;
  private Program process;

  /** Formats the storage if it is new, and then is the server, which spares a JVM's start. */
  static final class Node {
    private Node() {}

    public static void main(String[] arguments) {
      kafka.tools.StorageTool.execute(
          new String[] {
            "format", "--ignore-formatted", "-t", "cHJvcG9saXMtdGVzdHMtMQ", "-c", arguments[0]
          },
          System.out);
      kafka.Kafka.main(arguments);
    }
  }

  Kafka(Path home) throws IOException {
    settings =
        Files.writeString(
            home.resolve("server.properties"),
            """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:%2$d
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
            controller.listener.names=CONTROLLER
            log.dirs=%3$s
            log.cleaner.enable=false
            num.partitions=3
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=4000
            """
                .formatted(port, BrokerCopy.freePort(), home.resolve("data")));
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  /** Returns at once. Clients wait for it by themselves. */
  void start() throws IOException {
    process =
        new Program(
            Program.server(
                Program.jdkTool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName(),
                settings.toString()));
  }

  /** Reads a topic from its start, until the records so far are enough. */
  List<ConsumerRecord<String, String>> read(
      String topic, Predicate<List<ConsumerRecord<String, String>>> enough) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      consumer.assign(IntStream.range(0, 3).mapToObj(i -> new TopicPartition(topic, i)).toList());
      await(topic)
          .atMost(Program.PATIENCE)
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(records::add);
                return enough.test(records);
              });
    }
    return records;
  }

  /** Ends it as {@code kill -9} does. */
  void kill() throws IOException {
    if (process != null) {
      process.handle().destroyForcibly();
      process.close();
      process = null;
    }
  }

  @Override
  public void close() throws IOException {
    kill();
  }
}

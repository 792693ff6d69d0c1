package dev.propolis.tools.internal.kafka;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Tells a missing topic from a Kafka that is down. The bridge's producer waits for either alike,
 * and gives the cause only when its patience of days has ended, so this asks with an impatient one.
 */
final class TopicCheck {
  private static final String PATIENCE_MILLIS = "4000";

  /** A topic that Kafka creates on demand is unknown for a moment too. */
  private static final int ATTEMPTS = 3;

  private final Supplier<Producer<String, byte[]>> producers;
  private final Set<String> topics;
  private final Consumer<String> fail;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile boolean inDoubt = true;

  TopicCheck(Properties settings, Set<String> topics, Consumer<String> fail) {
    this(() -> impatient(settings), topics, fail);
  }

  TopicCheck(
      Supplier<Producer<String, byte[]>> producers, Set<String> topics, Consumer<String> fail) {
    this.producers = producers;
    this.topics = topics;
    this.fail = fail;
  }

  /** Whether the last check got no answer, as when Kafka is down or slow. */
  boolean isInDoubt() {
    return inDoubt;
  }

  /** Checks on a thread of its own, unless a check is under way. */
  void start() {
    if (running.compareAndSet(false, true)) {
      Thread thread = new Thread(this::run, "propolis-kafka-topics");
      thread.setDaemon(true);
      thread.start();
    }
  }

  void run() {
    // A new producer each time, since an old one remembers a topic that has been deleted.
    try (Producer<String, byte[]> producer = producers.get()) {
      inDoubt = !topics.stream().allMatch(topic -> check(producer, topic));
    } catch (KafkaException e) {
      // As when Kafka's name does not resolve just now. The bridge's own producer outwaits that.
    } finally {
      running.set(false);
    }
  }

  /** Returns whether Kafka has answered. */
  private boolean check(Producer<String, byte[]> producer, String topic) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        producer.partitionsFor(topic);
        return true;
      } catch (TimeoutException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          return false;
        }
      } catch (KafkaException e) {
        fail.accept("Kafka refuses the topic " + Printable.of(topic) + ": " + Causes.describe(e));
        return true;
      }
    }
    fail.accept(
        "Kafka has no topic %s; create it and start the bridge again. The brokers queue meanwhile"
            .formatted(Printable.of(topic)));
    return true;
  }

  private static Producer<String, byte[]> impatient(Properties usual) {
    Properties settings = new Properties();
    settings.putAll(usual);
    settings.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, PATIENCE_MILLIS);
    return new KafkaProducer<>(settings);
  }
}

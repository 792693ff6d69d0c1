package dev.propolis.tools.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.bridge.Lifetime;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Writes records, and tells when Kafka's in-sync replicas have each. */
final class KafkaSink implements AutoCloseable {
  private static final String FORMAT_VERSION = "1";
  private static final int SECONDS_BEFORE_NOTICE = 5;

  /** For a record's key and headers, which each have the topic. */
  private static final int HEADROOM = 256 << 10;

  /** The largest value that fits a record. */
  final int maxValueSize;

  private final Producer<String, byte[]> producer;
  private final Lifetime lifetime;
  private final TopicCheck topicCheck;
  private final AtomicLong started = new AtomicLong();
  private final AtomicLong finished = new AtomicLong();
  private long finishedAtLastLook;
  private int secondsStalled;

  KafkaSink(Path settingsFile, Set<String> topics, Lifetime lifetime)
      throws IOException, CommandException {
    this.lifetime = lifetime;
    Properties settings = KafkaSettings.read(settingsFile);
    try {
      producer = new KafkaProducer<>(settings);
      maxValueSize =
          Math.max(
              HEADROOM,
              new ProducerConfig(settings).getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG)
                  - HEADROOM);
    } catch (KafkaException e) {
      throw new CommandException(settingsFile + ": " + Causes.describe(e));
    }
    topicCheck = new TopicCheck(settings, topics, lifetime::fail);
    topicCheck.start();
  }

  /**
   * Blocks only while Kafka has never answered, or the producer's buffer is full.
   *
   * @param sequence records with the same one share a partition, and so keep their order
   */
  CompletableFuture<Void> send(
      String topic,
      String sequence,
      String key,
      byte[] value,
      List<Map.Entry<String, byte[]>> headers) {
    List<Header> all =
        new ArrayList<>(
            List.of(new RecordHeader("propolis.version", FORMAT_VERSION.getBytes(UTF_8))));
    headers.forEach(header -> all.add(new RecordHeader(header.getKey(), header.getValue())));
    CompletableFuture<Void> stored = new CompletableFuture<>();
    started.incrementAndGet();
    try {
      int partition = Math.floorMod(sequence.hashCode(), producer.partitionsFor(topic).size());
      var unused =
          producer.send(
              new ProducerRecord<>(topic, partition, key, value, all),
              (metadata, failure) -> finish(topic, stored, failure));
    } catch (RuntimeException e) {
      finish(topic, stored, e);
    }
    return stored;
  }

  /** Says when Kafka stalls, and when it is back. It is called every second. */
  void reportStall() {
    if (topicCheck.isInDoubt()) {
      topicCheck.start();
    }
    long now = finished.get();
    if (now == finishedAtLastLook && now < started.get()) {
      if (++secondsStalled == SECONDS_BEFORE_NOTICE) {
        Notices.say("waiting for Kafka; the brokers queue meanwhile");
      }
      if (secondsStalled % SECONDS_BEFORE_NOTICE == 0) {
        topicCheck.start();
      }
      return;
    }
    if (secondsStalled >= SECONDS_BEFORE_NOTICE) {
      Notices.say("Kafka takes records again");
    }
    secondsStalled = 0;
    finishedAtLastLook = now;
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  private void finish(String topic, CompletableFuture<Void> stored, @Nullable Exception failure) {
    finished.incrementAndGet();
    if (failure == null) {
      stored.complete(null);
    } else {
      lifetime.fail(
          "Kafka does not take a record for "
              + Printable.of(topic)
              + ": "
              + Causes.describe(failure));
      stored.completeExceptionally(failure);
    }
  }
}

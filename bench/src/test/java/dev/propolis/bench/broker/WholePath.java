package dev.propolis.bench.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.Qos;
import dev.propolis.it.support.Principal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/** One client library's publisher and subscriber, with all of their work on the clock. */
final class WholePath implements AutoCloseable {
  static final int SIZE = 100;

  /** HiveMQ drops QoS 0 messages that find more than 64 KiB waiting for their subscriber. */
  private static final int WINDOW = 100;

  private final Semaphore room = new Semaphore(WINDOW);
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong wrong = new AtomicLong();
  private final List<Runnable> closings = new ArrayList<>();
  private Function<byte[], CompletableFuture<?>> publisher;
  private long sent;

  private WholePath() {}

  static WholePath ofOurs(
      PropolisClientBuilder from, PropolisClientBuilder to, String topic, int qos) {
    return ofOurs(from, to, topic, () -> topic, qos);
  }

  /** {@code topics} gives each message's, which {@code filter} must match. */
  static WholePath ofOurs(
      PropolisClientBuilder from,
      PropolisClientBuilder to,
      String filter,
      Supplier<String> topics,
      int qos) {
    WholePath path = new WholePath();
    Qos level = qos == 0 ? Qos.AT_MOST_ONCE : Qos.AT_LEAST_ONCE;
    PropolisClient reader = Principal.connect(to);
    reader.subscribe(filter, level, message -> path.take(message.payload()));
    PropolisClient writer = Principal.connect(from);
    path.publisher =
        payload ->
            writer
                .async()
                .publish(Message.builder(topics.get()).qos(level).payload(payload).build());
    path.closings.addAll(List.of(writer::close, reader::close));
    return path;
  }

  static WholePath ofHiveMqs(
      Mqtt5ClientBuilder from, Mqtt5ClientBuilder to, String topic, int qos) {
    WholePath path = new WholePath();
    MqttQos level = MqttQos.fromCode(qos);
    Mqtt5AsyncClient reader = to.buildAsync();
    Mqtt5AsyncClient writer = from.buildAsync();
    reader.connect().join();
    reader
        .subscribeWith()
        .topicFilter(topic)
        .qos(level)
        .callback(message -> path.take(message.getPayloadAsBytes()))
        .send()
        .join();
    writer.connect().join();
    path.publisher =
        payload -> writer.publishWith().topic(topic).qos(level).payload(payload).send();
    path.closings.addAll(List.of(writer.toBlocking()::disconnect, reader.toBlocking()::disconnect));
    return path;
  }

  /** Sends as fast as the subscriber takes them, and returns deliveries a second. */
  double flood(int messages) throws InterruptedException {
    List<CompletableFuture<?>> answers = new ArrayList<>(messages);
    long start = System.nanoTime();
    for (int i = 0; i < messages; i++) {
      await(1);
      answers.add(publisher.apply(ByteBuffer.allocate(SIZE).putLong(sent++).array()));
    }
    await(WINDOW);
    double rate = 1e9 * messages / (System.nanoTime() - start);
    room.release(WINDOW);
    answers.forEach(CompletableFuture::join);
    assertThat(wrong).as("messages out of their order, or of another size").hasValue(0);
    return rate;
  }

  private void await(int deliveries) throws InterruptedException {
    if (!room.tryAcquire(deliveries, 20, TimeUnit.SECONDS)) {
      throw new AssertionError("only " + received + " of " + sent + " messages have come");
    }
  }

  private void take(byte[] payload) {
    if (payload.length != SIZE
        || ByteBuffer.wrap(payload).getLong() != received.getAndIncrement()) {
      wrong.incrementAndGet();
    }
    room.release();
  }

  @Override
  public void close() {
    closings.forEach(Runnable::run);
  }
}

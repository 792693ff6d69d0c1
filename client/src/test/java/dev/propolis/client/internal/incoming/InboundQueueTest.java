package dev.propolis.client.internal.incoming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.internal.support.Events;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InboundQueueTest {
  private static final int SIZE = 100_000;

  private final BlockingQueue<ClientEvent> events = new LinkedBlockingQueue<>();
  private final InboundQueue queue =
      new InboundQueue(
          new InboundQueue.Limits(3 * SIZE, 12 * SIZE),
          this::pauseReading,
          new Events(events::add));
  private final Semaphore turns = new Semaphore(0);
  private final Semaphore started = new Semaphore(0);
  private volatile boolean paused;

  private void pauseReading(boolean pause) {
    paused = pause;
  }

  private long add(int count, MqttQos qos) {
    Mqtt5Publish packet =
        Mqtt5Publish.builder().topic("a").qos(qos).payload(new byte[SIZE]).build();
    return IntStream.range(0, count)
        .filter(
            i ->
                queue.add(
                    packet,
                    () -> {
                      started.release();
                      turns.acquireUninterruptibly();
                    }))
        .count();
  }

  @BeforeEach
  void keepTheHandlerBusy() throws InterruptedException {
    add(1, MqttQos.AT_LEAST_ONCE);
    started.acquire();
  }

  @AfterEach
  void finish() {
    turns.release(100);
  }

  @Test
  void readingPausesWhileItIsFullUnlessAnAnswerIsAwaited() throws InterruptedException {
    add(2, MqttQos.AT_LEAST_ONCE);
    assertThat(paused).isFalse();
    add(1, MqttQos.AT_LEAST_ONCE);
    assertThat(paused).isTrue();

    CompletableFuture<Void> answer = queue.readUntil(new CompletableFuture<>());
    assertThat(paused).isFalse();
    answer.complete(null);
    assertThat(queue.readWhile(() -> paused)).isFalse();
    assertThat(paused).isTrue();

    turns.release();
    started.acquire();
    assertThat(paused).isFalse();
  }

  @Test
  void floodBehindAnAwaitedAnswerCostsQos0MessagesAndThenStopsTheClient()
      throws InterruptedException {
    var unused = queue.readUntil(new CompletableFuture<>());

    assertThat(add(20, MqttQos.AT_MOST_ONCE)).isEqualTo(6);
    assertThat(add(6, MqttQos.AT_LEAST_ONCE)).isEqualTo(6);
    assertThatThrownBy(() -> add(1, MqttQos.AT_LEAST_ONCE))
        .hasMessageContaining("wait for the handlers");

    turns.release(100);
    assertThat(events.take().toString()).contains("queue overflow", "14 messages");
  }

  @Test
  void qos0CannotTakeItBeyondItsLimit() {
    assertThat(add(10, MqttQos.AT_LEAST_ONCE)).isEqualTo(10);

    assertThat(add(20, MqttQos.AT_MOST_ONCE)).isEqualTo(2);
  }
}

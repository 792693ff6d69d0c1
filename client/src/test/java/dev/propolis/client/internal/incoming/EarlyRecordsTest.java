package dev.propolis.client.internal.incoming;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EarlyRecordsTest {
  private final AtomicLong nanos = new AtomicLong();
  private final List<Mqtt5Publish> givenUp = new CopyOnWriteArrayList<>();
  private final EarlyRecords early = new EarlyRecords(givenUp::add, nanos::get);
  private final Mqtt5Publish record =
      Mqtt5Publish.builder().topic("e2e/a").payload(new byte[1 << 20]).build();

  private void pass(int seconds) {
    nanos.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
    early.giveUpOverdue();
  }

  @Test
  void recordWaitsWhileTheQueueIsBeingWorkedOffAndNoLonger() {
    early.hold(record);
    early.whileHandlingQueued(() -> pass(60));
    pass(29);
    assertThat(givenUp).isEmpty();

    pass(2);
    assertThat(givenUp).containsExactly(record);
    assertThat(early.take(any -> true)).isEmpty();
  }

  @Test
  void recordsAreReportedAndFreedWhenTheSessionStops() {
    early.hold(record);
    early.giveUpAll();

    assertThat(givenUp).containsExactly(record);
    assertThat(early.take(any -> true)).isEmpty();
  }

  @Test
  void recordsAreBoundedInSizeAndAge() {
    assertThat(Stream.generate(() -> early.hold(record)).limit(40).filter(held -> held))
        .hasSize(32);
    early.whileHandlingQueued(() -> pass(601));

    assertThat(givenUp).hasSize(32);
    assertThat(early.hold(record)).isTrue();
  }
}

package dev.propolis.client.internal.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SequenceMarksTest {
  private static Provenance message(String origin, long sequence, long sentAt) {
    return new Provenance(
        false,
        false,
        false,
        origin,
        Bytes.copyOf(new byte[16]),
        sequence,
        Instant.ofEpochMilli(sentAt),
        null);
  }

  @Test
  void noMessageIsEverTakenTwice() {
    Random random = new Random(3);
    for (int round = 0; round < 50; round++) {
      SequenceMarks marks = new SequenceMarks(1 + random.nextInt(4));
      Set<String> taken = new HashSet<>();
      for (int i = 0; i < 1000; i++) {
        String topic = "t" + random.nextInt(4);
        long sequence = 1L + random.nextInt(i / 2 + 1);
        Order order = marks.record(topic, message("bed", sequence, sequence), 0).order();
        if (order != Order.SEEN && order != Order.FORGOTTEN) {
          assertThat(taken.add(topic + " " + sequence)).isTrue();
        }
      }
      assertThat(taken).isNotEmpty();
    }
  }

  @Test
  void onePublisherCannotCrowdOutAnother() {
    SequenceMarks marks = new SequenceMarks(2);
    IntStream.range(0, 10)
        .forEach(topic -> marks.record("t" + topic, message("flooder", 1, 1000 + topic), 0));
    assertThat(marks.record("t", message("flooder", 1, 5), 0).order()).isEqualTo(Order.FORGOTTEN);
    assertThat(marks.record("t", message("bed", 1, 5), 0).order()).isEqualTo(Order.NEXT);
  }

  @Test
  void everyMessageOfAShuffledRunIsTaken() {
    List<Integer> order = new ArrayList<>(IntStream.rangeClosed(1, 100).boxed().toList());
    Collections.shuffle(order, new Random(4));
    SequenceMarks marks = new SequenceMarks(1);
    assertThat(
            order.stream()
                .map(sequence -> marks.record("t", message("bed", sequence, sequence), 0).order()))
        .doesNotContain(Order.SEEN, Order.FORGOTTEN);
  }

  @Test
  void queueThatIsPassedByThousandsOfLaterMessagesIsStillTaken() {
    SequenceMarks marks = new SequenceMarks(1);
    IntStream.rangeClosed(500, 10_000)
        .forEach(half -> marks.record("t", message("bed", 2L * half, 1), 0));

    assertThat(
            IntStream.concat(
                    IntStream.range(1, 1000),
                    IntStream.range(500, 10_000).map(half -> 2 * half + 1))
                .mapToObj(sequence -> marks.record("t", message("bed", sequence, 1), 0).order()))
        .containsOnly(Order.LATE);
  }

  @Test
  void gapsAreBoundedAndTheOldestGoFirst() {
    SequenceMarks marks = new SequenceMarks(1);
    marks.record("t", message("bed", 2, 1), 0);
    IntStream.rangeClosed(1, SequenceMarks.SPARE_GAPS + 100)
        .forEach(half -> marks.record("t", message("flooder", 2L * half, 1), 0));

    assertThat(
            Stream.of(message("flooder", 1, 1), message("flooder", 1001, 1), message("bed", 1, 1))
                .map(each -> marks.record("t", each, 0).order()))
        .containsExactly(Order.SEEN, Order.LATE, Order.LATE);
  }
}

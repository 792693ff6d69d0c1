package dev.propolis.tools.internal.stream.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.StreamDeclaration;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedEventsTest {
  private static final StreamDeclaration STREAM =
      new StreamDeclaration(
          "s",
          List.of(
              new Column("bed", ColumnType.varchar(4)),
              new Column("ts", ColumnType.TIMESTAMP),
              new Column("value", ColumnType.decimal(7, 3)),
              new Column("n", ColumnType.BIGINT)),
          "s",
          "ts",
          Duration.ZERO,
          Optional.empty());

  /** With three events in memory, the temporary files are merged over two levels. */
  @ParameterizedTest
  @ValueSource(ints = {3, 100, 1000})
  void givesEveryEventWholeInTheOrderOfItsTime(int inMemory) throws Exception {
    List<List<Object>> sorted =
        LongStream.range(0, 500)
            .mapToObj(
                i ->
                    List.<Object>of(
                        "é" + i % 7, Instant.ofEpochMilli(i), BigDecimal.valueOf(-i, 3), i << 40))
            .toList();
    List<List<Object>> shuffled = new ArrayList<>(sorted);
    Collections.shuffle(shuffled, new Random(1));
    Iterator<List<Object>> rows = shuffled.iterator();

    List<List<Object>> given = new ArrayList<>();
    try (Events events =
        new SortedEvents(() -> rows.hasNext() ? rows.next().toArray() : null, STREAM, inMemory)) {
      for (Object[] event = events.next(); event != null; event = events.next()) {
        given.add(List.of(event));
      }
    }

    assertThat(given).isEqualTo(sorted);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 1000})
  void eventsOfOneTimeKeepTheirOrderAndEveryKindOfValue(int inMemory) throws Exception {
    StreamDeclaration stream =
        new StreamDeclaration(
            "s",
            List.of(
                new Column("ts", ColumnType.TIMESTAMP),
                new Column("x", ColumnType.DOUBLE),
                new Column("on", ColumnType.BOOLEAN)),
            "s",
            "ts",
            Duration.ZERO,
            Optional.empty());
    List<List<Object>> all =
        IntStream.range(0, 500)
            .mapToObj(
                i -> Arrays.<Object>asList(Instant.EPOCH, i / 7.0, i % 3 == 0 ? null : i % 3 == 1))
            .toList();
    Iterator<List<Object>> rows = all.iterator();

    List<List<Object>> given = new ArrayList<>();
    try (Events events =
        new SortedEvents(() -> rows.hasNext() ? rows.next().toArray() : null, stream, inMemory)) {
      for (Object[] event = events.next(); event != null; event = events.next()) {
        given.add(Arrays.asList(event));
      }
    }

    assertThat(given).isEqualTo(all);
  }
}

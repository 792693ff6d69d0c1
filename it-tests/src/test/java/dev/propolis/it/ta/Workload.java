package dev.propolis.it.ta;

import static java.util.Comparator.reverseOrder;
import static java.util.stream.Collectors.averagingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.summingLong;
import static java.util.stream.Collectors.toList;

import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.stream.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The paper's pipelines: each example query, seeded events for it, and its rows computed plainly.
 * Decimals are unscaled, and a text key is its number.
 */
enum Workload {
  WINSUM(54, 0, 40_000_000),
  FILTER(1_000, Integer.MIN_VALUE, Integer.MAX_VALUE),
  TOPK(1_000, Integer.MIN_VALUE, Integer.MAX_VALUE),
  DISTINCT(11_000, 0, 1),
  JOIN(0, Integer.MIN_VALUE, Integer.MAX_VALUE),
  POWER(2_125, 0, 2_000_000),
  LOAD_PREDICTION(2_125, 0, 2_000_000);

  static final String QUERIES = "examples/queries";

  private static final int PLUGS_PER_HOUSE = 54;
  // A prediction has more decimals than a load.
  private static final long PREDICTION_FACTOR = 1_000;

  private final int keys;
  private final long lowestValue;
  private final long valueBound;

  record Event(long key, long value) {
    long house() {
      return key / PLUGS_PER_HOUSE;
    }
  }

  Workload(int keys, long lowestValue, long valueBound) {
    this.keys = keys;
    this.lowestValue = lowestValue;
    this.valueBound = valueBound;
  }

  String sql() throws IOException {
    String file = name().toLowerCase(Locale.ROOT).replace('_', '-') + ".sql";
    return Files.readString(BuildOutputs.ROOT.resolve(QUERIES).resolve(file));
  }

  /** A join has as many keys as events, so that its result is about as large as an input. */
  List<Event> events(long seed, int count) {
    SplittableRandom random = new SplittableRandom(seed);
    return Stream.generate(
            () ->
                new Event(
                    random.nextInt(keys == 0 ? count : keys),
                    random.nextLong(lowestValue, valueBound)))
        .limit(count)
        .toList();
  }

  static void write(BatchWriter writer, List<Column> columns, Event event) throws FormatException {
    for (int i = 1; i < columns.size(); i++) {
      switch (columns.get(i).name()) {
        case "medallion" ->
            writer.setText(i, Long.toHexString(event.key() * 0x9E3779B97F4A7C15L).repeat(2));
        case "key", "mote" -> writer.setNumber(i, event.key());
        case "house" -> writer.setNumber(i, event.house());
        case "household" -> writer.setNumber(i, event.key() % PLUGS_PER_HOUSE / 9);
        case "plug" -> writer.setNumber(i, event.key() % 9);
        case "property" -> writer.setNumber(i, 1);
        default -> writer.setNumber(i, event.value());
      }
    }
  }

  /** Returns a first window's rows, given each stream's events. */
  List<List<Long>> rows(List<List<Event>> streams) {
    List<Event> events = streams.get(0);
    List<List<Long>> rows = new ArrayList<>();
    switch (this) {
      case WINSUM ->
          rows.add(List.of((long) events.size(), events.stream().mapToLong(Event::value).sum()));
      case FILTER ->
          events.stream()
              .filter(event -> event.value() >= 0 && event.value() <= 42_949_672)
              .forEach(event -> rows.add(List.of(event.key(), event.value())));
      case TOPK ->
          valuesByKey(events)
              .forEach(
                  (key, values) ->
                      values.stream()
                          .sorted(reverseOrder())
                          .limit(3)
                          .forEach(value -> rows.add(List.of(key, value))));
      case DISTINCT -> rows.add(List.of(events.stream().map(Event::key).distinct().count()));
      case JOIN -> {
        Map<Long, List<Long>> measured = valuesByKey(streams.get(1));
        for (Event event : events) {
          measured
              .getOrDefault(event.key(), List.of())
              .forEach(value -> rows.add(List.of(event.key(), event.value(), value)));
        }
      }
      case POWER -> {
        Map<Long, Double> loads =
            events.stream().collect(groupingBy(Event::key, averagingLong(Event::value)));
        double overall = loads.values().stream().mapToDouble(load -> load).average().orElseThrow();
        Map<Long, Long> high =
            loads.entrySet().stream()
                .filter(plug -> plug.getValue() > overall)
                .collect(groupingBy(plug -> plug.getKey() / PLUGS_PER_HOUSE, counting()));
        long most = Collections.max(high.values());
        high.entrySet().stream()
            .filter(house -> house.getValue() == most)
            .forEach(house -> rows.add(List.of(house.getKey(), most)));
      }
      case LOAD_PREDICTION ->
          events.stream()
              .collect(groupingBy(Event::house, summingLong(Event::value)))
              .forEach((house, load) -> rows.add(List.of(house, load, load * PREDICTION_FACTOR)));
    }
    return rows;
  }

  private static Map<Long, List<Long>> valuesByKey(List<Event> events) {
    return events.stream().collect(groupingBy(Event::key, mapping(Event::value, toList())));
  }
}

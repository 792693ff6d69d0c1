package dev.propolis.bench.stream;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The StreamBox-TZ paper's six pipelines: each as our query, as DuckDB's, and as plain loops. */
enum Pipeline {
  WIN_SUM(
      "WinSum",
      "SELECT SUM(value) AS total FROM a GROUP BY TUMBLINGWINDOW(ss, 1)",
      "SELECT SUM(value)::BIGINT FROM a"),
  FILTER(
      "Filter",
      "SELECT key, value FROM a WHERE value BETWEEN 0 AND 21474836 GROUP BY TUMBLINGWINDOW(ss, 1)",
      "SELECT key, value FROM a WHERE value BETWEEN 0 AND 21474836"),
  TOP_K(
      "TopK",
      "SELECT key, value FROM a GROUP BY TUMBLINGWINDOW(ss, 1) QUALIFY ROW_NUMBER() OVER (PARTITION BY key ORDER BY value DESC) <= 10",
      "SELECT key, UNNEST(MAX(value, 10)) FROM a GROUP BY key"),
  DISTINCT(
      "Distinct",
      "SELECT COUNT(DISTINCT key) AS n FROM a GROUP BY TUMBLINGWINDOW(ss, 1)",
      "SELECT COUNT(DISTINCT key) FROM a"),
  JOIN(
      "Join",
      "SELECT a.key, a.value AS x, b.value AS y FROM a JOIN b ON a.key = b.key GROUP BY TUMBLINGWINDOW(ss, 1)",
      "SELECT a.key, a.value, b.value FROM a JOIN b ON a.key = b.key"),
  POWER(
      "Power",
      Pipeline.ABOVE_AVERAGE.formatted(", TUMBLINGWINDOW(ss, 1)"),
      Pipeline.ABOVE_AVERAGE.formatted(""));

  static final int K = 10;
  private static final int KEYS = 1000;
  private static final int TAXIS = 11_000;
  private static final int PLUGS = 2125;
  private static final int HOUSES = 40;
  private static final String ABOVE_AVERAGE =
      """
      WITH per_plug AS (SELECT house, key, AVG(value) AS load FROM a GROUP BY house, key%s),
        overall AS (SELECT AVG(load) AS load FROM per_plug),
        per_house AS (SELECT house, COUNT(*) AS n FROM per_plug CROSS JOIN overall
          WHERE per_plug.load > overall.load GROUP BY house)
      SELECT house, n FROM per_house QUALIFY RANK() OVER (ORDER BY n DESC) <= 1""";

  final String duckDbSql;
  private final String label;
  private final String select;

  Pipeline(String label, String select, String duckDbSql) {
    this.label = label;
    this.select = select;
    this.duckDbSql = duckDbSql;
  }

  List<String> streams() {
    return this == JOIN ? List.of("a", "b") : List.of("a");
  }

  /** They follow the time, which makes events of 12 bytes, and of 16 for Power. */
  List<String> columns() {
    return this == POWER ? List.of("key", "value", "house") : List.of("key", "value");
  }

  String sql(String topicPrefix) {
    return streams().stream()
            .map(
                name ->
                    "CREATE STREAM %1$s (ts TIMESTAMP, %2$s INT NOT NULL) WITH (topic = '%3$s%1$s', time = 'ts');\n"
                        .formatted(name, String.join(" INT NOT NULL, ", columns()), topicPrefix))
            .collect(Collectors.joining())
        + select
        + ";";
  }

  /** Returns one window's seeded events, by stream, column and event. */
  int[][][] events(int count) {
    SplittableRandom random = new SplittableRandom(1);
    int[][][] streams = new int[streams().size()][columns().size()][count];
    int[] loads = random.ints(PLUGS, 0, 1000).toArray();
    for (int[][] columns : streams) {
      for (int i = 0; i < count; i++) {
        int plug = random.nextInt(PLUGS);
        columns[0][i] =
            switch (this) {
              case DISTINCT -> scatter(random.nextInt(TAXIS));
              case JOIN -> scatter(i);
              case POWER -> plug;
              default -> random.nextInt(KEYS);
            };
        columns[1][i] =
            this == POWER ? loads[plug] + random.nextInt(100) : random.nextInt(Integer.MAX_VALUE);
        if (this == POWER) {
          columns[2][i] = plug % HOUSES;
        }
      }
      for (int i = count - 1; this == JOIN && i > 0; i--) {
        int other = random.nextInt(i + 1);
        int key = columns[0][i];
        columns[0][i] = columns[0][other];
        columns[0][other] = key;
      }
    }
    return streams;
  }

  /** Returns the sum of {@link #digest} over the right answer's rows. */
  long expected(int[][][] streams) {
    int[] keys = streams[0][0];
    int[] values = streams[0][1];
    IntStream events = IntStream.range(0, keys.length);
    return switch (this) {
      case WIN_SUM -> digest(IntStream.of(values).asLongStream().sum());
      case FILTER ->
          events
              .filter(i -> values[i] <= 21_474_836)
              .mapToLong(i -> digest(keys[i], values[i]))
              .sum();
      case DISTINCT -> digest(IntStream.of(keys).distinct().count());
      case TOP_K -> {
        long[] sorted = events.mapToLong(i -> (long) keys[i] << 32 | values[i]).sorted().toArray();
        yield IntStream.range(0, sorted.length)
            .filter(i -> i + K >= sorted.length || sorted[i + K] >> 32 != sorted[i] >> 32)
            .mapToLong(i -> digest(sorted[i] >> 32, sorted[i] & 0xffff_ffffL))
            .sum();
      }
      case JOIN -> {
        Map<Integer, Integer> right =
            events.boxed().collect(Collectors.toMap(i -> streams[1][0][i], i -> streams[1][1][i]));
        yield IntStream.range(0, keys.length)
            .mapToLong(i -> digest(keys[i], values[i], right.get(keys[i])))
            .sum();
      }
      case POWER ->
          expectedPower(
              events
                  .boxed()
                  .collect(
                      Collectors.groupingBy(
                          i -> keys[i], Collectors.averagingInt(i -> values[i]))));
    };
  }

  static long digest(long... row) {
    long mixed = 1;
    for (long value : row) {
      mixed = Long.rotateLeft((mixed + value) * 0x9E3779B97F4A7C15L, 29);
    }
    return mixed;
  }

  private static long expectedPower(Map<Integer, Double> loads) {
    double overall = loads.values().stream().mapToDouble(load -> load).average().orElseThrow();
    Map<Integer, Long> high =
        loads.keySet().stream()
            .filter(plug -> loads.get(plug) > overall)
            .collect(Collectors.groupingBy(plug -> plug % HOUSES, Collectors.counting()));
    long most = Collections.max(high.values());
    return high.keySet().stream()
        .filter(house -> high.get(house) == most)
        .mapToLong(house -> digest(house, most))
        .sum();
  }

  /** Spreads small numbers over 31 bits, each to another. */
  private static int scatter(int number) {
    int mixed = (number * 0x2C1B3C6D) & Integer.MAX_VALUE;
    return ((mixed ^ (mixed >>> 15)) * 0x297A2D39) & Integer.MAX_VALUE;
  }

  @Override
  public String toString() {
    return label;
  }
}

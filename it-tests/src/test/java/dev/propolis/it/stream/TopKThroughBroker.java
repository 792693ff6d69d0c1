package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.stream.StreamSource;
import dev.propolis.engine.Readings;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.stream.ColumnType;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The example {@code topk.sql} from two sources through a broker, on either back end. */
public final class TopKThroughBroker {
  private static final long START = 1_700_000_000_000L;
  private static final int WINDOWS = 3;
  private static final int KEYS = 20;

  private TopKThroughBroker() {}

  /** Needs {@code sealed/#} to be sealed. */
  public static void check(TestStack stack) throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "topk")) {
      List<Principal> principals = List.of(query.addSource("a"), query.addSource("b"));
      query.deploy(
          Files.readString(Program.ROOT.resolve("examples/queries/topk.sql"))
              .replace("sensors/+/readings", query.topicOf("+")));
      Random random = new Random(7);
      Map<List<Long>, List<Long>> valuesByWindowAndKey = new HashMap<>();
      for (Principal principal : principals) {
        StreamSource source =
            StreamSource.builder(query.connect(principal), query.topicOf(principal.name()))
                .timeColumn("ts")
                .column("key", ColumnType.INT)
                .column("value", ColumnType.INT)
                .lateness(Duration.ofSeconds(1))
                .withoutPast()
                .build();
        for (int i = 0; i < WINDOWS * 10_000; i++) {
          long time = Math.max(0, i / 10 - random.nextInt(500));
          long key = random.nextInt(KEYS);
          long value = random.nextInt();
          source.add(START + time, key, value);
          valuesByWindowAndKey
              .computeIfAbsent(List.of(time / 1000, key), group -> new ArrayList<>())
              .add(value);
        }
        source.finish();
      }

      for (long window = 0; window < WINDOWS; window++) {
        List<List<Object>> expected = new ArrayList<>();
        for (long key = 0; key < KEYS; key++) {
          for (long value :
              valuesByWindowAndKey.get(List.of(window, key)).stream()
                  .sorted(Comparator.reverseOrder())
                  .limit(3)
                  .toList()) {
            expected.add(List.of(key, value));
          }
        }
        assertThat(Readings.rowsOf(query.resultAt(START + 1000 * window))).isEqualTo(expected);
      }
      query.awaitState("finished");
    }
  }
}

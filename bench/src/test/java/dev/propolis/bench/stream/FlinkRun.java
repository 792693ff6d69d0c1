package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/**
 * Flink at its best on one core: all operators in one chain, objects reused, incremental
 * aggregates, and no checkpoints. The cluster's start and the first window are not timed.
 */
public final class FlinkRun {
  private static final int WINDOWS = 7;
  private static final int EVENTS_PER_LOCK = 1000;

  // The local cluster runs in this JVM, so its functions reach these without serializing them.
  private static volatile Workload running;
  private static final List<Long> WINDOW_ENDS = new CopyOnWriteArrayList<>();
  private static long digest;

  /** Flink's fastest serializer wants public fields. */
  public static final class Reading {
    public int key;
    public int value;
  }

  private FlinkRun() {}

  static double measure(Workload workload) throws Exception {
    running = workload;
    digest = 0;
    WINDOW_ENDS.clear();
    Map<String, String> settings =
        new HashMap<>(Map.of("pipeline.object-reuse", "true", "rest.bind-port", "0"));
    Stream.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")
        .forEach(name -> settings.put(name, "127.0.0.1"));
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(1, Configuration.fromMap(settings));
    boolean keyed = workload.pipeline == Pipeline.TOP_K;
    KeySelector<Reading, Integer> key = keyed ? reading -> reading.key : reading -> 0;
    DataStreamUtils.reinterpretAsKeyedStream(readings(flink), key, Types.INT)
        .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
        .aggregate(keyed ? new Largest() : new Total())
        .map((MapFunction<Long, Long>) result -> digest += result)
        .sinkTo(new DiscardingSink<>());
    flink.execute();
    assertThat(digest).isEqualTo(WINDOWS * workload.expected);
    return workload.millionsPerSecond(
        WINDOWS - 1, WINDOW_ENDS.get(WINDOWS - 1) - WINDOW_ENDS.get(0));
  }

  @SuppressWarnings("deprecation") // The newer source interface costs more for each event.
  private static DataStream<Reading> readings(StreamExecutionEnvironment flink) {
    return flink.addSource(new Readings());
  }

  @SuppressWarnings("deprecation")
  private static final class Readings implements SourceFunction<Reading> {
    private static final long serialVersionUID = 1;

    @Override
    public void run(SourceContext<Reading> output) {
      Workload workload = running;
      int[][] columns = workload.events[0];
      Reading reading = new Reading();
      for (int window = 0; window < WINDOWS; window++) {
        for (int first = 0; first < workload.perWindow; first += EVENTS_PER_LOCK) {
          long time = workload.timeOf(window, first);
          synchronized (output.getCheckpointLock()) {
            for (int event = first; event < first + EVENTS_PER_LOCK; event++) {
              reading.key = columns[0][event];
              reading.value = columns[1][event];
              output.collectWithTimestamp(reading, time);
            }
          }
        }
        // In one chain, this returns once the window's results have reached the sink.
        output.emitWatermark(new Watermark(workload.timeOf(window + 1, 0) - 1));
        WINDOW_ENDS.add(System.nanoTime());
      }
    }

    @Override
    public void cancel() {}
  }

  private abstract static class Aggregate implements AggregateFunction<Reading, long[], Long> {
    private static final long serialVersionUID = 1;

    @Override
    public long[] merge(long[] first, long[] second) {
      throw new UnsupportedOperationException("tumbling windows never merge");
    }
  }

  private static final class Total extends Aggregate {
    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
      return new long[1];
    }

    @Override
    public long[] add(Reading reading, long[] total) {
      total[0] += reading.value;
      return total;
    }

    @Override
    public Long getResult(long[] total) {
      return Pipeline.digest(total);
    }
  }

  /** Its state is the largest values in descending order, and then the key. */
  private static final class Largest extends Aggregate {
    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
      return new long[Pipeline.K + 1];
    }

    @Override
    public long[] add(Reading reading, long[] state) {
      int place = Pipeline.K - 1;
      if (reading.value > state[place]) {
        for (; place > 0 && state[place - 1] < reading.value; place--) {
          state[place] = state[place - 1];
        }
        state[place] = reading.value;
        state[Pipeline.K] = reading.key;
      }
      return state;
    }

    @Override
    public Long getResult(long[] state) {
      return Arrays.stream(state, 0, Pipeline.K)
          .map(value -> Pipeline.digest(state[Pipeline.K], value))
          .sum();
    }
  }
}

package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.query.LocalQuery;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Query;
import dev.propolis.query.WindowResult;
import java.util.ArrayList;
import java.util.List;

/** A pipeline's events. Every window has the same, and so the same answer. */
final class Workload {
  static final int MILLION = 1_000_000;
  static final int FULL_BATCHES = Integer.MAX_VALUE;

  final Pipeline pipeline;
  final int[][][] events;
  final int perWindow;
  final int windows;
  final long expected;

  /** A source's batch for one stream. */
  static final class Batch {
    final String source;
    final String stream;
    final byte[] payload;
    final long watermark;

    Batch(String source, String stream, byte[] payload, long watermark) {
      this.watermark = watermark;
      this.source = source;
      this.stream = stream;
      this.payload = payload;
    }
  }

  Workload(Pipeline pipeline, int perWindow, int windows) {
    this.pipeline = pipeline;
    this.perWindow = perWindow;
    this.windows = windows;
    events = pipeline.events(perWindow);
    expected = pipeline.expected(events);
  }

  static Workload ofThePaper(Pipeline pipeline) {
    return new Workload(pipeline, MILLION, pipeline == Pipeline.JOIN ? 4 : 30);
  }

  double millionsPerSecond(int windowsDone, long nanos) {
    return 1e3 * windowsDone * perWindow * events.length / nanos;
  }

  long timeOf(int window, int event) {
    return 1000L * window + 1000L * event / perWindow;
  }

  /** Deals the events out to the sources in turn, and returns the batches in the order of time. */
  List<Batch> batches(List<String> sources, int batchSize) throws Exception {
    Query query = Query.parse(pipeline.sql(""));
    BatchWriter[][] writers = new BatchWriter[events.length][sources.size()];
    for (int stream = 0; stream < writers.length; stream++) {
      for (int source = 0; source < sources.size(); source++) {
        writers[stream][source] = LocalQuery.writer(query.streams().get(stream));
      }
    }
    List<Batch> batches = new ArrayList<>();
    for (int window = 0; window < windows; window++) {
      for (int event = 0; event < perWindow; event++) {
        for (int stream = 0; stream < writers.length; stream++) {
          int source = event % sources.size();
          BatchWriter writer = writers[stream][source];
          writer.setNumber(0, timeOf(window, event));
          for (int column = 0; column < events[stream].length; column++) {
            writer.setNumber(1 + column, events[stream][column][event]);
          }
          writer.endEvent();
          boolean last = window == windows - 1 && event + sources.size() >= perWindow;
          if (last || writer.isFull() || writer.events() == batchSize) {
            batches.add(
                new Batch(
                    sources.get(source),
                    pipeline.streams().get(stream),
                    last ? writer.finish() : writer.take(),
                    writer.watermark()));
          }
        }
      }
    }
    return batches;
  }

  void check(List<WindowResult> results) {
    assertThat(results).allMatch(result -> result.status() == WindowResult.Status.COMPLETE);
    assertThat(results)
        .filteredOn(result -> !result.rows().isEmpty())
        .hasSize(windows)
        .allSatisfy(this::check);
  }

  void check(WindowResult result) {
    assertThat(
            result.rows().stream()
                .mapToLong(
                    row ->
                        Pipeline.digest(
                            row.values().stream().mapToLong(value -> (Long) value).toArray()))
                .sum())
        .isEqualTo(expected);
  }
}

package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.LocalRun;
import dev.propolis.engine.internal.ta.Answer;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.stream.Column;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.tee.TeeContext;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A workload under the real control plane, from one source to a verifier. */
final class WorkloadRun implements AutoCloseable {
  private static final String SOURCE = "sensor";

  private final Workload workload;
  private final Program program;
  private final LocalRun run;
  private final ResultVerifier verifier;
  private final Queue<byte[]> messages = new ConcurrentLinkedQueue<>();
  private final List<Feed> feeds = new ArrayList<>();
  private long window;

  private record Feed(String topic, List<Column> columns, BatchWriter writer) {}

  WorkloadRun(Tee tee, TeeContext context, Workload workload, EngineSettings settings)
      throws Exception {
    this.workload = workload;
    SignedQuery query = new SignedQuery(tee, workload.sql(), SOURCE);
    program = query.manifest.program();
    verifier = query.consumer().maxDelay(Duration.ofHours(1)).build();
    for (Program.Input stream : program.streams()) {
      List<Column> columns =
          new ArrayList<>(List.of(new Column(stream.timeColumn(), ColumnType.TIMESTAMP)));
      stream.fields().forEach(field -> columns.add(field.column()));
      feeds.add(
          new Feed(
              stream.filter().replace('+', '1'),
              columns,
              new BatchWriter(
                  columns,
                  stream.timeColumn(),
                  Duration.ofMillis(stream.lateness()),
                  BatchWriter.Past.NONE)));
    }
    run =
        LocalRun.start(
            context,
            SignedQuery.ROOT,
            query.identity,
            query.encoded,
            query.memberships.get(0),
            settings,
            messages::add);
  }

  /** Sends the next window, with this many events on each stream, and returns them. */
  List<List<Workload.Event>> sendWindow(int count) throws Exception {
    long size = program.windows().size();
    List<List<Workload.Event>> streams = new ArrayList<>();
    for (Feed feed : feeds) {
      List<Workload.Event> events = workload.events(2 * window + streams.size(), count);
      streams.add(events);
      for (int i = 0; i < count; i++) {
        feed.writer().setNumber(0, window * size + i * size / count);
        Workload.write(feed.writer(), feed.columns(), events.get(i));
        feed.writer().endEvent();
        if (feed.writer().isFull()) {
          run.send(SOURCE, feed.topic(), feed.writer().take());
        }
      }
      feed.writer().advanceTo((window + 1) * size + program.greatestLateness());
      run.send(SOURCE, feed.topic(), feed.writer().take());
    }
    window++;
    return streams;
  }

  /** Returns the verified results since the last call. */
  List<WindowResult> results() throws Exception {
    run.drain();
    List<WindowResult> results = new ArrayList<>();
    while (!messages.isEmpty()) {
      results.addAll(verifier.accept(messages.remove()));
    }
    return results;
  }

  /** Sends a window, which must be the first with a result, and checks its rows. */
  void checkWindow(int count) throws Exception {
    List<List<Long>> expected = workload.rows(sendWindow(count));
    List<WindowResult> results = results();
    assertThat(results)
        .extracting(WindowResult::status)
        .containsExactly(WindowResult.Status.COMPLETE);
    List<List<Long>> rows = results.get(0).rows().stream().map(WorkloadRun::numbersOf).toList();
    assertThat(rows).hasSameSizeAs(expected).isNotEmpty();
    assertThat(Arrays.equals(digests(rows), digests(expected)))
        .as("rows like %s, expecting some like %s", rows.get(0), expected.get(0))
        .isTrue();
  }

  Answer.Usage usage() throws Exception {
    return run.usage().get(0);
  }

  @Override
  public void close() {
    run.close();
  }

  private static List<Long> numbersOf(WindowResult.Row row) {
    return row.values().stream()
        .map(
            value ->
                value instanceof BigDecimal decimal
                    ? decimal.unscaledValue().longValueExact()
                    : (long) value)
        .toList();
  }

  /** Stands for the rows in any order. Sorting a million lists would take most of the test. */
  private static long[] digests(List<List<Long>> rows) {
    return rows.stream()
        .mapToLong(
            row ->
                row.stream()
                    .reduce(0L, (digest, value) -> new SplittableRandom(digest ^ value).nextLong()))
        .sorted()
        .toArray();
  }
}

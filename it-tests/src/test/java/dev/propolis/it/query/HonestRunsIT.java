package dev.propolis.it.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.it.support.Program;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.audit.Kind;
import dev.propolis.tee.TeeContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The verifier follows the real TA through gaps, restarts of sources, joins, leaves and silence.
 */
class HonestRunsIT {
  private static final int ROUNDS = 120;
  private static final String SQL =
      """
      CREATE STREAM s (ts TIMESTAMP, source VARCHAR(8), divisor INT) WITH (topic = 's/+', time = 'ts', lateness = '50ms');
      SELECT source, COUNT(*) AS events, MEDIAN(1 / divisor) FROM s GROUP BY source, HOPPINGWINDOW(ms, 200, 100)
      """;

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 2", "3, 0", "3, 2"})
  void flagsNothingFromWhereverItBegins(int workers, int minimum, @TempDir Path folder)
      throws Exception {
    Query query = Query.parse(SQL);
    List<String> first = List.of("s0", "s1", "s2", "s3", "s4");
    try (TeeContext tee = LocalQuery.simulator(folder);
        LocalQuery run = new LocalQuery(tee, query, workers, minimum, first)) {
      Fleet fleet =
          new Fleet(
              run, query.streams().get(0), first, Long.getLong("seed", 0) + workers + minimum);
      for (int round = 0; round < ROUNDS; round++) {
        fleet.step();
        if (round == ROUNDS / 2) {
          awaitCheckpoint(run);
        }
      }
      fleet.finish();
      List<WindowResult> results = run.results();

      results.forEach(fleet::assertWhole);
      assertThat(results)
          .map(WindowResult::status)
          .contains(WindowResult.Status.COMPLETE)
          .doesNotContain(WindowResult.Status.MISSING);
      assertThat(results).anyMatch(result -> !result.leftOut().isEmpty());
      assertResumes(run, summaries(results));
      assertJoins(run, summaries(results));
    }
  }

  private static void awaitCheckpoint(LocalQuery run) throws Exception {
    int seen = run.messages().size();
    await()
        .atMost(Program.PATIENCE)
        .until(
            () -> {
              List<byte[]> all = run.messages();
              for (byte[] message : all.subList(seen, all.size())) {
                if (run.segments(message).stream()
                    .anyMatch(
                        segment ->
                            segment.worker() == 0
                                && segment.records().stream()
                                    .anyMatch(record -> record.kind() == Kind.CHECKPOINT))) {
                  return true;
                }
              }
              return false;
            });
  }

  private static void assertResumes(LocalQuery run, List<String> expected) throws Exception {
    List<WindowResult> results = new ArrayList<>();
    List<byte[]> messages = run.messages();
    byte[] state = run.verifier().state();
    for (int from = 0; from < messages.size(); from += 9) {
      ResultVerifier verifier = run.verifier();
      verifier.resume(state);
      results.addAll(
          LocalQuery.accept(verifier, messages.subList(from, Math.min(from + 9, messages.size()))));
      state = verifier.state();
    }
    assertThat(summaries(results)).isEqualTo(expected);
  }

  private static void assertJoins(LocalQuery run, List<String> expected) throws Exception {
    List<byte[]> messages = run.messages();
    for (int from : List.of(1, 2, 7)) {
      List<String> tail =
          summaries(LocalQuery.accept(run.verifier(), messages.subList(from, messages.size())));
      assertThat(tail)
          .isNotEmpty()
          .isEqualTo(expected.subList(expected.size() - tail.size(), expected.size()));
    }
  }

  private static List<String> summaries(List<WindowResult> results) {
    return results.stream().map(result -> result + " " + result.leftOut() + result.rows()).toList();
  }

  /** Sources that misbehave at random, and what each has tried to send. */
  private static final class Fleet {
    private final LocalQuery run;
    private final StreamDeclaration stream;
    private final Random random;
    private final Map<String, BatchWriter> writers = new TreeMap<>();
    private final Map<String, Long> silentUntil = new HashMap<>();
    private final Map<String, List<Long>> times = new HashMap<>();
    private long now = 1000;
    private int joined;

    Fleet(LocalQuery run, StreamDeclaration stream, List<String> names, long seed) {
      this.run = run;
      this.stream = stream;
      random = new Random(seed);
      names.forEach(name -> writers.put(name, LocalQuery.writer(stream)));
    }

    void step() throws Exception {
      now += random.nextInt(25) == 0 ? 2000 : 40;
      if (random.nextInt(20) == 0) {
        writers.remove(List.copyOf(writers.keySet()).get(random.nextInt(writers.size())));
        writers.put("j" + joined++, LocalQuery.writer(stream));
        run.changeSources((now / 100 + random.nextInt(-2, 3)) * 100, writers.keySet());
      }
      for (String name : writers.keySet()) {
        if (silentUntil.getOrDefault(name, 0L) <= now) {
          send(name);
        }
      }
    }

    private void send(String name) throws Exception {
      BatchWriter writer = writers.get(name);
      writer.add(now, name, random.nextInt(150));
      times.computeIfAbsent(name, unused -> new ArrayList<>()).add(now);
      byte[] batch = writer.take();
      switch (random.nextInt(100)) {
        case 0 -> {}
        case 1 -> run.send(name, stream, Arrays.copyOf(batch, batch.length - 1));
        case 2 ->
            writers.put(
                name,
                new BatchWriter(
                    stream.columns(), "ts", stream.lateness(), BatchWriter.Past.UNKNOWN));
        case 3 -> silentUntil.put(name, now + 600);
        case 4 -> {
          run.send(name, stream, batch);
          run.send(name, stream, batch);
        }
        default -> run.send(name, stream, batch);
      }
    }

    void finish() throws Exception {
      run.messages();
      for (Map.Entry<String, BatchWriter> source : writers.entrySet()) {
        run.send(source.getKey(), stream, source.getValue().finish());
      }
    }

    /** A source is in a result with all of its events, lost ones included, or not at all. */
    void assertWhole(WindowResult result) {
      for (WindowResult.Row row : result.rows()) {
        String name = (String) row.values().get(0);
        assertThat(result.leftOut()).doesNotContain(name);
        assertThat(row.values().get(1))
            .as("%s in %s", name, result)
            .isEqualTo(
                times.get(name).stream()
                    .filter(
                        time ->
                            time >= result.start().toEpochMilli()
                                && time < result.end().toEpochMilli())
                    .count());
      }
    }
  }
}

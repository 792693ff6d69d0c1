package dev.propolis.tools.internal.stack.demo;

import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.client.stream.StreamSource;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.StackFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has the TEE summarize each patient's signal for a doctor who may not read the samples. The doctor
 * verifies the results, and the demo holds them against the recording.
 */
final class Summary {
  static final String EVENTS = "ward/+/events";
  static final String TOPIC = "ward/summary";

  private static final String NAME = "summary";
  private static final int WINDOWS = 3;
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(90);

  private final Recording recording;
  private final List<Bed> beds;
  private final long windowMillis;
  private final long startMillis;

  Summary(Recording recording, List<Bed> beds) {
    this.recording = recording;
    this.beds = beds;
    windowMillis = 1000 * (long) Math.ceil(recording.seconds() / WINDOWS);
    // It is sent all at once, so it must have ended by now.
    startMillis =
        (System.currentTimeMillis() - (long) (recording.length() * 1000.0 / recording.hertz()))
            / windowMillis
            * windowMillis;
  }

  /** Returns whether every result was verified, and is right. */
  boolean run(Administrator admin, StackFolder folder)
      throws IOException, CommandException, InterruptedException {
    System.out.println(
        "\nA summary of each patient, computed in the TEE for a doctor who may not read the samples");
    deploy(admin, beds, Duration.ofMillis(windowMillis));
    try (PropolisClient doctor =
        Ward.client(admin.addClient("doctor", List.of(), List.of(TOPIC)))) {
      doctor.connect();
      // The results are read only after the last event is sent, however long that takes.
      ResultVerifier verifier = verifier(doctor).withoutClock().build();
      BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>();
      doctor.subscribe(TOPIC, Qos.AT_LEAST_ONCE, message -> messages.add(message.payload()));
      send(folder);
      return report(verify(verifier, messages), verifier.records());
    } catch (ViolationException | TimeoutException e) {
      System.out.println("  FAILED: " + e.getMessage());
      return false;
    }
  }

  static void deploy(Administrator admin, List<Bed> beds, Duration window)
      throws IOException, CommandException, InterruptedException {
    admin.addRole("beds", beds.stream().map(Bed::name).toList());
    admin
        .api()
        .queries(StackFolder.AUDIENCE)
        .deployAndAwait(
            new NewQuery(
                NAME,
                sql(window),
                TOPIC,
                Optional.of("beds"),
                Optional.empty(),
                Optional.empty(),
                false,
                List.of()));
  }

  static ResultVerifier.Builder verifier(PropolisClient doctor) {
    DeployedQuery query = doctor.describeQuery(NAME, 0);
    return ResultVerifier.builder(
        query.rootKey(),
        query.manifest(),
        after -> doctor.describeQuery(NAME, after).memberships());
  }

  static StreamSource source(PropolisClient client, Bed bed) {
    return StreamSource.builder(client, bed.eventTopic())
        .timeColumn("ts")
        .column("bed", ColumnType.varchar(8))
        .column("sample", ColumnType.INT)
        .build();
  }

  private static String sql(Duration window) {
    return String.format(
        Locale.ROOT,
        """
      CREATE STREAM ecg (ts TIMESTAMP, bed VARCHAR(8), sample INT) WITH (topic = '%s', time = 'ts');
      SELECT bed, COUNT(*) AS n, MIN(sample) AS low, MAX(sample) AS high, SUM(sample) AS total
      FROM ecg GROUP BY bed, TUMBLINGWINDOW(ss, %d) ORDER BY bed;
      """,
        EVENTS,
        window.toSeconds());
  }

  private void send(StackFolder folder) {
    List<PropolisClient> clients = new ArrayList<>();
    try {
      Map<Bed, StreamSource> sources = new LinkedHashMap<>();
      for (Bed bed : beds) {
        PropolisClient client = Ward.client(folder.clients().resolve(bed.name() + ".properties"));
        clients.add(client);
        client.connect();
        sources.put(bed, source(client, bed));
      }
      IntStream.range(0, recording.length())
          .forEach(
              i ->
                  sources.forEach(
                      (bed, source) -> source.add(timeOf(i), bed.name(), bed.signal().samples[i])));
      sources.values().forEach(StreamSource::finish);
    } finally {
      clients.forEach(PropolisClient::close);
    }
  }

  private static List<WindowResult> verify(ResultVerifier verifier, BlockingQueue<byte[]> messages)
      throws ViolationException, TimeoutException, InterruptedException {
    List<WindowResult> results = new ArrayList<>();
    long deadline = System.nanoTime() + STALL_TIMEOUT.toNanos();
    while (results.stream().noneMatch(WindowResult::isLast)) {
      byte[] message = messages.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (message == null) {
        throw new TimeoutException(
            "the last result has not come within " + STALL_TIMEOUT.toSeconds() + " s");
      }
      results.addAll(verifier.accept(message));
    }
    return results;
  }

  private boolean report(List<WindowResult> results, long records) {
    Set<List<Object>> rows = new HashSet<>();
    for (WindowResult result : results) {
      long offset = result.start().toEpochMilli() - startMillis;
      for (WindowResult.Row row : result.rows()) {
        List<Object> values = row.values().stream().<Object>map(Objects::requireNonNull).toList();
        rows.add(Stream.concat(Stream.of(offset), values.stream()).toList());
        System.out.printf(
            Locale.ROOT,
            "  from %4d s, %s: %s samples, lowest %s, highest %s, sum %s%n",
            offset / 1000,
            values.get(0),
            values.get(1),
            values.get(2),
            values.get(3),
            values.get(4));
      }
    }
    boolean right =
        rows.equals(expectedRows())
            && results.stream().allMatch(result -> result.status() == WindowResult.Status.COMPLETE);
    System.out.println(
        right
            ? "  ok: all "
                + rows.size()
                + " rows are verified by "
                + records
                + " signed audit records, and match the recording"
            : "  FAILED: the results are incomplete, or differ from the recording");
    return right;
  }

  private Set<List<Object>> expectedRows() {
    Set<List<Object>> rows = new HashSet<>();
    for (Bed bed : beds) {
      IntStream.range(0, recording.length())
          .boxed()
          .collect(
              Collectors.groupingBy(
                  i -> (timeOf(i) - startMillis) / windowMillis * windowMillis,
                  Collectors.summarizingLong(i -> bed.signal().samples[i])))
          .forEach(
              (offset, all) ->
                  rows.add(
                      List.of(
                          offset,
                          bed.name(),
                          all.getCount(),
                          all.getMin(),
                          all.getMax(),
                          all.getSum())));
    }
    return rows;
  }

  private long timeOf(int sample) {
    return startMillis + (long) (sample * 1000.0 / recording.hertz());
  }
}

package dev.propolis.tools.internal.stack.demo;

import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.stream.DeployedQuery;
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
import java.util.List;
import java.util.Locale;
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
final class Summary implements AutoCloseable {

  static final String TOPIC = "ward/summary";

  private static final String NAME = "summary";
  private static final int WINDOWS = 3;
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(90);

  /** A source's heartbeats follow events that are recent, and could make the next ones late. */
  private static final Duration AGE = Duration.ofMinutes(1);

  private final Recording recording;
  private final List<Bed> beds;
  private final long windowMillis;
  private final long startMillis;

  private final BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>();
  private final PropolisClient doctor;

  /** Deploys the query. The beds' clients must exist. */
  Summary(Recording recording, List<Bed> beds, Administrator admin)
      throws IOException, CommandException, InterruptedException {
    this.recording = recording;
    this.beds = beds;
    windowMillis = 1000 * (long) Math.ceil(recording.seconds() / WINDOWS);
    startMillis =
        ((System.currentTimeMillis() - AGE.toMillis()) / windowMillis - WINDOWS) * windowMillis;
    deploy(admin, beds, Duration.ofMillis(windowMillis));
    doctor = Ward.client(admin.addClient("doctor", List.of(), List.of(TOPIC)));
  }

  void subscribe() {
    doctor.connect();
    doctor.subscribe(TOPIC, Qos.AT_LEAST_ONCE, message -> messages.add(message.payload()));
  }

  /** Returns whether every result was verified, and is right. */
  boolean check() throws InterruptedException {
    System.out.println(
        "\nA summary of the same messages, computed in the TEE for a doctor who may not read them");
    try {
      // The results are read only after the last message is sent, however long that takes.
      ResultVerifier verifier = verifier(doctor).withoutClock().build();
      return report(verify(verifier), verifier.records());
    } catch (ViolationException | TimeoutException e) {
      System.out.println("  FAILED: " + e.getMessage());
      return false;
    }
  }

  @Override
  public void close() {
    doctor.close();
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

  private static String sql(Duration window) {
    return String.format(
        Locale.ROOT,
        """
      CREATE STREAM ecg (ts TIMESTAMP, sample INT) WITH (topic = '%s', time = 'ts');
      SELECT SOURCE() AS bed, COUNT(*) AS n, MIN(sample) AS low, MAX(sample) AS high, SUM(sample) AS total
      FROM ecg WHERE sample IS NOT NULL GROUP BY SOURCE(), TUMBLINGWINDOW(ss, %d) ORDER BY bed;
      """,
        Ward.FILTER,
        window.toSeconds());
  }

  private List<WindowResult> verify(ResultVerifier verifier)
      throws ViolationException, TimeoutException, InterruptedException {
    List<WindowResult> results = new ArrayList<>();
    long deadline = System.nanoTime() + STALL_TIMEOUT.toNanos();
    while (results.stream().noneMatch(result -> result.end().toEpochMilli() >= endMillis())) {
      byte[] message = messages.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (message == null) {
        throw new TimeoutException(
            "the last result has not come within " + STALL_TIMEOUT.toSeconds() + " s");
      }
      results.addAll(verifier.accept(message));
    }
    return results.stream().filter(result -> result.start().toEpochMilli() < endMillis()).toList();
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
          .filter(i -> bed.signal().samples[i] != Recording.MISSING)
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

  long timeOf(long sample) {
    return startMillis + recording.millisAt(sample);
  }

  /** Returns the end of the recording's last window. */
  long endMillis() {
    return startMillis + WINDOWS * windowMillis;
  }
}

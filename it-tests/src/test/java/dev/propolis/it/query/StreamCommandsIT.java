package dev.propolis.it.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.SigningKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code stream run}, {@code send}, {@code watch} and {@code verify}, as a user types them. */
class StreamCommandsIT {
  private static final String SQL =
      """
      CREATE STREAM vitals (ts TIMESTAMP, bed VARCHAR(8), rate DECIMAL(5,1))
        WITH (topic = 'commands/+/vitals', time = 'ts', lateness = '2s');
      SELECT bed, AVG(rate) AS rate FROM vitals GROUP BY bed, TUMBLINGWINDOW(ss, 10) ORDER BY bed;
      """;

  /** The event at 5 is further out of order than the lateness, which means nothing in a file. */
  private static final String EVENTS =
      "ts,bed,rate\n1,a,60\n2,\"=b,1\",70.5\n10,a,80\n9,a,61\n5,a,62\n25,a,90\n";

  @TempDir Path folder;
  private Path query;
  private Path events;

  @BeforeEach
  void write() throws IOException {
    query = Files.writeString(folder.resolve("rates.sql"), "\uFEFF" + SQL.replace("\n", "\r\n"));
    events = Files.writeString(folder.resolve("events.csv"), EVENTS);
  }

  @Test
  void runPrintsRowsAndSavesALogThatVerifies() throws Exception {
    Path log = folder.resolve("log");
    Program.Result run =
        stream("run", query, "--input", "vitals=" + events, "--save", log).succeeded();
    String root =
        "--root-key=" + run.stderr().replaceFirst("(?s).*root key of this run is (\\S+).*", "$1");

    assertThat(run.stdout())
        .isEqualTo(
            """
        window_start,bed,rate
        1970-01-01T00:00:00Z,"'=b,1",70.500000
        1970-01-01T00:00:00Z,a,61.000000
        1970-01-01T00:00:10Z,a,80.000000
        1970-01-01T00:00:20Z,a,90.000000
        """);
    assertThat(run.stderr()).contains("no hardware protection").doesNotContain("late");
    assertThat(
            stream("verify", log, root, "--whole", "--format", "jsonl")
                .succeeded()
                .stdout()
                .lines())
        .hasSize(4)
        .first()
        .asString()
        .matches(
            "\\{\"window_start\":\"1970-01-01T00:00:00Z\",\"bed\":\"=b,1\",\"rate\":70.500000,\"row_id\":\"\\w{16}-0-0\",\"delay_ms\":\\d+}");
    stream("verify", log, "--root-key=" + SigningKey.generate().verifyingKey())
        .failedWith("violation: forged");

    byte[] saved = Files.readAllBytes(log);
    saved[saved.length - 70] ^= 1;
    Program.Result edited = stream("verify", Files.write(log, saved), root);
    assertThat(edited.status()).isEqualTo(3);
    assertThat(edited.stderr()).contains("not signed by the query's TA");
  }

  @Test
  void runGivesTheSameWindowsWhateverTheOrderOfTheRows() throws Exception {
    Files.writeString(
        query,
        """
     CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 's/+', time = 'ts');
     SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(ss, 10) HAVING COUNT(*) > 0;
     """);
    // A far future, one series in disorder, and then another that is newest first.
    Files.writeString(events, "ts,v\n9999999990,7\n1,10\n5,20\n3,30\n21,1\n22,2\n12,4\n2,8\n");

    assertThat(stream("run", query, "--input", "s=" + events).succeeded().stdout().lines())
        .containsExactly(
            "window_start,total",
            "1970-01-01T00:00:00Z,68",
            "1970-01-01T00:00:10Z,4",
            "1970-01-01T00:00:20Z,3",
            "2286-11-20T17:46:30Z,7");
  }

  @Test
  void runNamesABadQueryABadRowAndAWindowThatFails() throws Exception {
    Path bad = folder.resolve("bad");

    stream(
            "run",
            Files.writeString(bad, SQL.replace("AVG(rate)", "AVG(pulse)")),
            "--input",
            "vitals=" + events)
        .failedWith("line 3, column 17: unknown column pulse");
    stream(
            "run",
            query,
            "--input",
            "vitals=" + Files.writeString(bad, EVENTS.replace("70.5", "high")))
        .failedWith("line 3: column rate");
    Program.Result failed =
        stream(
            "run",
            Files.writeString(bad, SQL.replace("AVG(rate)", "AVG(1 / (rate - 80))")),
            "--input",
            "vitals=" + events);
    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.stderr())
        .contains("the window from 1970-01-01T00:00:10Z to 1970-01-01T00:00:20Z: division by zero");
  }

  @Test
  @ExtendWith(SharedStack.class)
  void aWatchThatRestartsGetsEachRowOnceThroughTheBroker(TestStack stack) throws Exception {
    stack.seal("commands/#");
    Principal bed = stack.add("commands-bed", "commands/bed/#");
    Principal nurse = stack.add("commands-nurse", "commands/rates");
    stack.api("POST", "/roles", "name", "commands-beds");
    stack.api("PUT", "/roles/commands-beds/clients/commands-bed");
    deploy(stack);
    Path log = folder.resolve("log");
    Path state = folder.resolve("state");
    List<Object> send =
        List.of(
            "stream",
            "send",
            query,
            "--config",
            bed.config(),
            "-t",
            "commands/bed/vitals",
            "--finish",
            "--input");
    List<Object> watch =
        List.of(
            "stream",
            "watch",
            "rates",
            "--config",
            nurse.config(),
            "--state",
            state,
            "--save",
            log);
    long start = (Instant.now().getEpochSecond() / 10 - 360) * 10;
    Program.propolis(with(send, "vitals=" + Files.writeString(events, EVENTS + "oops\n")))
        .failedWith("line 8");
    try (Program first = new Program(Program.launcher(with(watch, "-C", 2)));
        Program source = new Program(Program.launcher(with(send, "vitals=-")))) {
      first.awaitOutput("verifying from");
      type(source, "%d,a,50\n%d,a,60\n%d,a,70\n".formatted(start - 9, start, start + 12));
      Program.Result before = first.finish(Program.PATIENCE).succeeded();
      type(source, "%d,a,999\n%d,a,80\n".formatted(start + 1, start + 35));
      assertThat(source.finish(Program.PATIENCE).succeeded().stderr())
          .contains("behind an earlier one: 1", "events sent: 5");
      Program.Result after = Program.propolis(watch.toArray()).succeeded();
      String rows = before.stdout() + after.stdout().substring(after.stdout().indexOf('\n') + 1);

      assertThat(rows.replaceAll(",\\w{16}-\\d+-0,\\d+", "").lines())
          .containsExactly(
              "window_start,bed,rate,row_id,delay_ms",
              Instant.ofEpochSecond(start - 10) + ",a,50.000000",
              Instant.ofEpochSecond(start) + ",a,60.000000",
              Instant.ofEpochSecond(start + 10) + ",a,70.000000",
              Instant.ofEpochSecond(start + 30) + ",a,80.000000");
      assertThat(before.stderr()).doesNotContain("incomplete", "1970");
      assertThat(after.stderr())
          .contains("1 late event", "all sources have ended")
          .doesNotContain("missing");
      assertThat(stream("verify", log, "--config", nurse.config()).succeeded().stdout())
          .isEqualTo(rows);

      // The session now has messages of this deployment waiting.
      deploy(stack);
      try (Program replaced = new Program(Program.launcher(watch.toArray()))) {
        replaced.awaitOutput("verifying from");
        deploy(stack);
        Program.Result ended = replaced.finish(Program.PATIENCE);
        assertThat(ended.status()).isEqualTo(1);
        assertThat(ended.stderr()).contains("deployed anew", "of another deployment");
      }
    } finally {
      stream("withdraw", "rates", "--dir", stack.dir).succeeded();
      // Other tests of the shared stack count the broker's children.
      await()
          .atMost(Program.PATIENCE)
          .until(
              () ->
                  stack
                      .process("broker_pid")
                      .children()
                      .noneMatch(
                          child ->
                              child
                                  .info()
                                  .commandLine()
                                  .orElse("")
                                  .contains(StreamTa.TA_UUID.toString())));
    }
  }

  @Test
  @ExtendWith(SharedStack.class)
  void aQueryWithNoWindowPrintsItsRowsAndNothingForAnEmptyTick(TestStack stack) throws Exception {
    stack.seal("ticks/#");
    Principal bed = stack.add("ticks-bed", "ticks/bed");
    Principal nurse = stack.add("ticks-nurse", "ticks/out/alerts");
    stack.api("POST", "/roles", "name", "ticks-beds");
    stack.api("PUT", "/roles/ticks-beds/clients/ticks-bed");
    Path alerts =
        Files.writeString(
            folder.resolve("alerts.sql"),
            """
     CREATE STREAM v (hr INT, spo2 DOUBLE, worn BOOLEAN PATH '$.probe.on') WITH (topic = 'ticks/+');
     SELECT hr, spo2, worn FROM v WHERE hr > 120 EMIT EVERY 50 ms LIMIT 10;
     """);
    Files.writeString(
        events, "[{\"hr\":72},{\"hr\":130,\"spo2\":97.5,\"probe\":{\"on\":true}},{\"hr\":140}]");
    Path log = folder.resolve("log");

    Program.Result run = stream("run", alerts, "--input", "v=" + events).succeeded();
    assertThat(run.stdout()).isEqualTo("hr,spo2,worn\n130,97.5,true\n140,,\n");
    assertThat(run.stderr()).doesNotContain("result");

    stream(
            "deploy",
            alerts,
            "--dir",
            stack.dir,
            "--role",
            "ticks-beds",
            "--output",
            "ticks/out/alerts")
        .succeeded();
    try (Program watch =
        new Program(
            Program.launcher(
                "stream",
                "watch",
                "alerts",
                "--config",
                nurse.config(),
                "--format",
                "jsonl",
                "--status",
                "--save",
                log,
                "-C",
                1))) {
      watch.awaitOutput("verifying from");
      assertThat(
              stream(
                      "send",
                      alerts,
                      "--config",
                      bed.config(),
                      "-t",
                      "ticks/bed",
                      "--input",
                      "v=" + events)
                  .succeeded()
                  .stderr())
          .contains("the time at which it is sent");
      String lines = watch.finish(Program.PATIENCE).succeeded().stdout();
      assertThat(lines)
          .contains(
              "{\"hr\":130,\"spo2\":97.5,\"worn\":true,\"row_id\":",
              "{\"hr\":140,\"spo2\":null,\"worn\":null,",
              "\"rows\":2")
          .doesNotContain("window_");
      assertThat(lines.lines().toList())
          .as("a tick without rows has a line only if something has changed")
          .hasSizeLessThan(7);
      assertThat(stream("verify", log, "--config", nurse.config()).succeeded().stdout())
          .matches("hr,spo2,worn,row_id,delay_ms\n130,97.5,true,.*\n140,,,.*\n");
    } finally {
      stream("withdraw", "alerts", "--dir", stack.dir).succeeded();
    }
  }

  private void deploy(TestStack stack) throws Exception {
    stream(
            "deploy",
            query,
            "--dir",
            stack.dir,
            "--role",
            "commands-beds",
            "--output",
            "commands/rates",
            "--replace")
        .succeeded();
  }

  private static void type(Program program, String lines) throws IOException {
    program.stdin().write(lines.getBytes(UTF_8));
    program.stdin().flush();
  }

  private static Object[] with(List<Object> arguments, Object... more) {
    return Stream.concat(arguments.stream(), Stream.of(more)).toArray();
  }

  private static Program.Result stream(Object... arguments) throws Exception {
    Object[] command = with(List.of("stream"), arguments);
    // These two write their rows past System.out, so that a closed pipe shows.
    return List.of("run", "verify").contains(arguments[0])
        ? Program.propolis(command)
        : Command.run(command);
  }
}

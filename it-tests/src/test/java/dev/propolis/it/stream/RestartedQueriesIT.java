package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries whose TA and then whose broker is killed in the middle of a window. */
class RestartedQueriesIT {
  private static final String SUM =
      """
      CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 'sealed/sum/in/+', time = 'ts');
      SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(ss, 10);
      """;

  private static final String BED = "sealed/beds/in/beds-a";

  @TempDir static Path folder;
  @AutoClose private static TestStack stack;
  @AutoClose private static Program watch;
  private static HourLongWindow hour;
  @AutoClose private static PropolisClient monitor;
  @AutoClose private static PropolisClient dashboard;
  private static Vitals vitals;

  @BeforeAll
  static void sendAndKill() throws Exception {
    stack = new TestStack(folder.resolve("stack"));
    stack.seal("sealed/#");
    connectAMonitor();
    hour = new HourLongWindow(stack, 8);
    LiveQuery sum = new LiveQuery(stack, "sum");
    sum.addSource("a");
    sum.deploy(SUM);
    sum.closeClients();
    watch =
        new Program(
            Program.launcher(
                "stream",
                "watch",
                "sum",
                "--config",
                new Principal(stack, "sum-consumer").config(),
                "--format",
                "jsonl",
                "--status",
                "--max-silence",
                3,
                "-C",
                1));
    watch.awaitOutput("verifying from");

    send("1700000003,200\n1700000001,100\n");
    hour.sendAPart();
    hour.killTa();
    hour.sendAPart();
    vitals.awaitAllSources();
    monitor.publish(BED, Vitals.reading(70));
    monitor.publish(BED, Vitals.reading(71));
    stack = HourLongWindow.killAndRestart(stack);
  }

  private static void connectAMonitor() throws Exception {
    LiveQuery beds = new LiveQuery(stack, "beds");
    Principal bed = beds.addSource("a");
    beds.start(Vitals.sql(beds.topicOf("+"), Vitals.COUNTS));
    monitor = Principal.connect(eager(bed));
    dashboard =
        Principal.connect(
            eager(stack.add("beds-reader", beds.output()))
                .persistentSession(Duration.ofHours(1), message -> {}));
    vitals = Vitals.consume(dashboard, beds.name);
  }

  private static PropolisClientBuilder eager(Principal client) {
    return client
        .builder()
        .onEvent(event -> {})
        .reconnect()
        .delays(Duration.ofMillis(250), Duration.ofSeconds(1))
        .applyReconnect();
  }

  @Test
  void ordinaryMessagesFromBeforeAndAfterMakeWholeWindows() throws Exception {
    monitor.publish(BED, Vitals.reading(72));

    vitals.expectCounts(Map.of("beds-a", 3L));
    assertThat(vitals.violations.rest()).noneMatch(violation -> violation.kind().isTampering());
  }

  @Test
  void windowOfAnHourHasEveryEventThatWasAcknowledged() throws Exception {
    assertThat(hour.finishOn(stack)).isPositive();
  }

  @Test
  void senderAddsToItsWindowAndTheWatchReportsTheOutageAndCarriesOn() throws Exception {
    send("1700000002,1\n", "--finish");

    assertThat(watch.finish(Program.PATIENCE).succeeded().stdout())
        .containsSubsequence("\"status\":\"silent\"", "\"total\":301,", "\"status\":\"complete\"")
        .doesNotContain("missing", "incomplete");
  }

  private static void send(String events, String... options) throws Exception {
    List<Object> command =
        new ArrayList<>(
            List.of(
                "stream",
                "send",
                Files.writeString(folder.resolve("sum.sql"), SUM),
                "--config",
                new Principal(stack, "sum-a").config(),
                "-t",
                "sealed/sum/in/sum-a",
                "--input",
                "s=" + Files.writeString(folder.resolve("events.csv"), events)));
    command.addAll(List.of(options));
    Command.run(command.toArray()).succeeded();
  }
}

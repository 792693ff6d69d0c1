package dev.propolis.it.release;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the release of {@code scripts/released-dist} has stored opens whole with today's code. */
class UpgradeIT {
  private static final int NO_HISTORY = 3;
  private static final Duration TIME_TO_BUILD = Duration.ofMinutes(20);
  private static final List<String> LEVELS = List.of("plain", "sealed", "e2e");
  private static final String DATABASE = "as/data/propolis.mv.db";
  private static final Path CLIENTS =
      Program.ROOT.resolve("it-tests/src/test/resources/upgrade/ReleasedClients.java");

  @TempDir static Path folder;
  private static Program.Result build;
  private static Path dir;
  private static Program.Result savingRun;
  private static TestStack stack;

  @BeforeAll
  static void useTheReleaseAndUpgrade() throws Exception {
    try (Program script =
        new Program(new ProcessBuilder(Program.ROOT.resolve("scripts/released-dist").toString()))) {
      build = script.finish(TIME_TO_BUILD);
    }
    if (build.status() == NO_HISTORY) {
      return;
    }
    build.succeeded();
    dir = folder.resolve("stack");
    Instant briefTokenEnd;
    try (Program up = new Program(releasedCommand("up", "--dir", dir))) {
      up.awaitOutput("ready\n");
      releasedAdmin("topic protect sealed/# sealed");
      releasedAdmin("topic protect e2e/# e2e");
      releasedAdmin("topic retain sealed/kept keep");
      for (String name : List.of("device", "nurse", "brief", "revoked")) {
        releasedAdmin("client add " + name + " --pub plain/# --pub sealed/# --pub e2e/# --sub #");
      }
      briefTokenEnd = Instant.parse(run(releasedJava(CLIENTS, "leave", dir)).stdout().strip());
      watchAQuery();
      up.terminate().succeeded();
    }
    reservePorts();
    backUp();
    saveALog();
    await().atMost(Program.PATIENCE).until(() -> Instant.now().isAfter(briefTokenEnd));
    stack = new TestStack(dir);
  }

  /** The released {@code up} does not keep its ports from other servers between two starts. */
  private static void reservePorts() throws Exception {
    Map<String, Object> settings =
        JSONObjectUtils.parse(Files.readString(dir.resolve("settings.json")));
    for (String port : List.of("as_port", "broker_port", "stock_port")) {
      assertThat(LoopbackPorts.reserve(JSONObjectUtils.getInt(settings, port))).isTrue();
    }
  }

  /** Here and not once for all, so that the report counts each test as skipped. */
  @BeforeEach
  void needsTheHistory() {
    assumeTrue(build.status() != NO_HISTORY, build.stderr());
  }

  @AfterAll
  static void stop() throws IOException {
    if (stack != null) {
      stack.close();
    }
  }

  @Test
  void queueOfEachLevelOpensWithTheReleasesClientFileAndKeyFile() throws Exception {
    assertThat(dir.resolve("clients/nurse.properties.keys")).isNotEmptyFile();
    Collector<ReceivedMessage> queue = new Collector<>();
    try (PropolisClient nurse =
        Principal.connect(
            new Principal(stack, "nurse")
                .builder()
                .persistentSession(Duration.ofHours(1), queue))) {
      assertThat(List.of(text(queue.next()), text(queue.next()), text(queue.next())))
          .containsExactlyInAnyOrder("plain reading", "sealed reading", "e2e reading");
      nurse.publish("sealed/queued", utf8("new"));
      assertThat(text(queue.next())).isEqualTo("new");
    }
  }

  @Test
  void retainedMessagesThatWereLiveOrKeptOpen() throws Exception {
    for (String topic : List.of("plain/state", "sealed/state", "sealed/kept")) {
      assertThat(retained(topic, 1)).containsExactly(topic);
    }
  }

  @Test
  void retainedMessagesThatHadEndedAreNotRevived() throws Exception {
    for (String topic : List.of("plain/ended", "sealed/ended")) {
      assertThat(retained(topic, 0)).isEmpty();
      // So it was still on the disk, and today's code has decided.
      await()
          .atMost(Program.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(stack.brokerLog())
                      .contains("\"topic\":\"" + topic + "\",\"reason\":\"retained_expired\""));
    }
  }

  @Test
  void enrolledRelayPinsItsDeviceWithoutAnOperator() throws Exception {
    assertThat(stack.api("GET", "/brokers/broker")).containsKeys("device", "stream_key");
    assertThat(stack.brokerLog()).contains("built as simulator, and is enrolled");
  }

  @Test
  void publicApiHasNoBreak() throws IOException {
    assertThat(
            PublicApi.breaks(
                Path.of(build.stdout().strip(), "lib"),
                Program.ROOT.resolve("cli/target/dist/lib")))
        .isEmpty();
  }

  @Test
  void revocationHolds() throws Exception {
    Command.run(
            "pub", "--config", new Principal(stack, "revoked").config(), "-t", "plain/x", "-m", "x")
        .failedWith("invalid_client");
    assertThat(retained("sealed/revoked", 0)).isEmpty();
  }

  @Test
  void savedLogVerifies() throws Exception {
    String root = savingRun.stderr().replaceFirst("(?s).*root key of this run is (\\S+).*", "$1");

    assertThat(
            Program.propolis(
                    "stream", "verify", folder.resolve("log"), "--root-key=" + root, "--whole")
                .succeeded()
                .stdout())
        .hasLineCount(3)
        .contains("\n1970-01-01T00:00:00Z,3,", "\n1970-01-01T00:00:10Z,4,");
  }

  @Test
  void deployedQueryGoesOnAndItsWatchResumesFromItsStateAndLog() throws Exception {
    try (Program watch = new Program(Program.launcher(watchCommand())).awaitOutput("watching")) {
      Command.run(sendCommand("12,1\n21,5\n31,0\n")).succeeded();

      // The release has kept no batch, so the window that was open lacks an event.
      Program.Result resumed = watch.finish(Program.PATIENCE).succeeded();
      assertThat(resumed.stdout()).hasLineCount(2).contains("\n1970-01-01T00:00:20Z,5,");
      assertThat(resumed.stderr()).contains("00:00:10Z to 1970-01-01T00:00:20Z: incomplete");
    }
    assertThat(
            Program.propolis(
                    "stream",
                    "verify",
                    folder.resolve("watched"),
                    "--config",
                    dir.resolve("clients/nurse.properties"))
                .succeeded()
                .stdout())
        .contains("\n1970-01-01T00:00:00Z,3,", "\n1970-01-01T00:00:20Z,5,");
  }

  @Test
  void releasedPublisherReachesTodaysSubscriberAtEachLevel() throws Exception {
    Collector<ReceivedMessage> messages = new Collector<>();
    try (PropolisClient nurse = connect("new")) {
      LEVELS.forEach(level -> nurse.subscribe(level + "/old", Qos.AT_LEAST_ONCE, messages));

      run(releasedJava(CLIENTS, "publish", dir));

      assertThat(List.of(text(messages.next()), text(messages.next()), text(messages.next())))
          .containsExactlyInAnyOrderElementsOf(LEVELS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sealed", "e2e"})
  void releasedSubscriberIsToldToUpgradeAndThenHasTheMessage(String level) throws Exception {
    try (Program old =
            new Program(releasedJava(CLIENTS, "subscribe", dir, level)).awaitOutput("subscribed");
        PropolisClient nurse = connect("new")) {
      nurse.publish("plain/to-" + level, utf8("plain"));
      old.awaitOutput("plain");
      nurse.publish(level + "/new", utf8("protected"));

      assertThat(old.finish(Program.PATIENCE).succeeded().stdout()).contains("upgrade it");
    }

    Collector<ReceivedMessage> queue = new Collector<>();
    try (PropolisClient upgraded =
        Principal.connect(
            new Principal(stack, "device")
                .builder()
                .clientIdSuffix(level)
                .persistentSession(Duration.ofHours(1), queue))) {
      assertThat(queue.next(message -> !text(message).equals("plain")).topic())
          .isEqualTo(level + "/new");
      upgraded.unsubscribe(level + "/new");
    }
  }

  /** Nested, since it must come after all that need today's servers. */
  @Nested
  class AfterTheRollbackOfTheManual {
    @Test
    void releaseOpensWhatItHadStoredAndLacksLaterChanges() throws Exception {
      stack.api("POST", "/clients/brief/revoke");
      try (PropolisClient nurse = connect("late")) {
        nurse.publish(
            Message.builder("plain/state").payload(utf8("after the backup")).retain(true).build());
      }
      stack.terminate().succeeded();

      restore();

      try (Program up = new Program(releasedCommand("up", "--dir", dir))) {
        up.awaitOutput("ready\n");
        assertThat(run(releasedJava(CLIENTS, "return", dir)).stdout().lines())
            .containsExactlyInAnyOrder(
                "plain reading",
                "sealed reading",
                "e2e reading",
                "plain/state",
                "sealed/state",
                "brief connects",
                "brief is refused",
                "revoked is refused");
        up.terminate().succeeded();
      }
    }
  }

  private static void backUp() throws IOException, InterruptedException {
    shell(Page.read("docs/operating/upgrading.md").script("What to back up"));
    Files.copy(dir.resolve(DATABASE), folder.resolve("database-backup"));
    shell("mkdir key-files; cp -p stack/clients/nurse.properties.keys* key-files");
  }

  private static void restore() throws IOException, InterruptedException {
    shell("rm stack/clients/nurse.properties.keys*; cp -p key-files/* stack/clients");
    shell(Page.read("docs/operating/upgrading.md").script("Roll back"));
    Files.move(dir.resolve(DATABASE).getParent(), folder.resolve("migrated"));
    Files.createDirectory(dir.resolve(DATABASE).getParent());
    Files.copy(folder.resolve("database-backup"), dir.resolve(DATABASE));
  }

  private static void shell(String script) throws IOException, InterruptedException {
    ProcessBuilder shell = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
    shell.environment().put("HIVEMQ", dir.resolve("broker").toString());
    run(shell);
  }

  private static PropolisClient connect(String suffix) {
    return Principal.connect(new Principal(stack, "nurse").builder().clientIdSuffix(suffix));
  }

  private static List<String> retained(String topic, int awaited) throws InterruptedException {
    try (PropolisClient reader = connect("reader")) {
      return Collector.retainedAt(reader, topic, awaited);
    }
  }

  private static void watchAQuery() throws IOException, InterruptedException {
    Path query =
        Files.writeString(
            folder.resolve("live.sql"),
            """
     CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 'sealed/events', time = 'ts');
     SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(ss, 10);
     """);
    releasedAdmin("role add devices");
    releasedAdmin("role join devices --client device");
    run(
        releasedCommand(
            "stream",
            "deploy",
            "--dir",
            dir,
            query,
            "--role",
            "devices",
            "--output",
            "sealed/sums"));
    try (Program watch =
        new Program(releasedCommand(watchCommand())).awaitOutput("verifying from")) {
      run(releasedCommand(sendCommand("1,3\n11,4\n")));
      watch.finish(Program.PATIENCE).succeeded();
    }
  }

  private static Object[] watchCommand() {
    return new Object[] {
      "stream",
      "watch",
      "live",
      "--config",
      dir.resolve("clients/nurse.properties"),
      "--state",
      folder.resolve("state"),
      "--save",
      folder.resolve("watched"),
      "-C",
      1
    };
  }

  private static Object[] sendCommand(String events) throws IOException {
    return new Object[] {
      "stream",
      "send",
      folder.resolve("live.sql"),
      "--config",
      dir.resolve("clients/device.properties"),
      "-t",
      "sealed/events",
      "--input",
      "s=" + Files.writeString(folder.resolve("live.csv"), events)
    };
  }

  private static void saveALog() throws IOException, InterruptedException {
    Path query =
        Files.writeString(
            folder.resolve("sum.sql"),
            """
        CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = 's/+', time = 'ts');
        SELECT SUM(v) AS total FROM s GROUP BY TUMBLINGWINDOW(ss, 10);
        """);
    Path events = Files.writeString(folder.resolve("events.csv"), "ts,v\n1,1\n2,2\n11,4\n");
    savingRun =
        run(
            releasedCommand(
                "stream", "run", query, "--input", "s=" + events, "--save", folder.resolve("log")));
  }

  private static void releasedAdmin(String words) throws IOException, InterruptedException {
    ProcessBuilder command = releasedCommand("admin", "--dir", dir);
    command.command().addAll(List.of(words.split(" ", -1)));
    run(command);
  }

  private static ProcessBuilder releasedCommand(Object... arguments) {
    return releasedJava("dev.propolis.cli.Main", arguments);
  }

  private static ProcessBuilder releasedJava(Object main, Object... arguments) {
    String dist = build.stdout().strip();
    ProcessBuilder java =
        Program.server(
            Program.jdkTool("java"),
            "-XX:TieredStopAtLevel=1",
            "--enable-native-access=ALL-UNNAMED",
            "-Dpropolis.dist=" + dist,
            "-cp",
            dist + "/lib/*",
            main.toString());
    Stream.of(arguments).map(Object::toString).forEach(java.command()::add);
    return java;
  }

  private static Program.Result run(ProcessBuilder command)
      throws IOException, InterruptedException {
    try (Program program = new Program(command)) {
      return program.finish(Program.PATIENCE).succeeded();
    }
  }
}

package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.StreamSource;
import dev.propolis.engine.Readings;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.stream.BatchWriter;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.SourceFaults;
import dev.propolis.query.WindowResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class BrokerQueriesIT {
  private static final long START = 1_700_000_000_000L;

  private final TestStack stack;
  private final BatchWriter writer = Readings.writer();

  BrokerQueriesIT(TestStack stack) {
    this.stack = stack;
  }

  @Test
  void exampleQueryGivesVerifiedRows() throws Exception {
    TopKThroughBroker.check(stack);
  }

  @Test
  void resultsStayVerifiedWhileSourcesJoinLeaveAndFallSilent() throws Exception {
    assertThat(ChangingFleet.check(stack, 10)).hasSize(3);
  }

  @Test
  void commandsDeployListAndWithdrawWithoutARestart(@TempDir Path dir) throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "by-command")) {
      Principal source = query.addSource("a");
      // As an editor on Windows saves it.
      Path file =
          Files.writeString(
              dir.resolve("by-command.SQL"),
              "\uFEFF" + Readings.sql(query.topicOf("+"), Readings.COUNT).replace("\n", "\r\n"));

      String line =
          Command.run(
                  "stream",
                  "deploy",
                  "--dir",
                  stack.dir,
                  file,
                  "--role",
                  query.name,
                  "--output",
                  query.output())
              .succeeded()
              .stdout();
      query.watch();
      query
          .connect(source)
          .publish(query.topicOf(source.name()), Readings.batch(writer, START, 2, START + 1000));

      Readings.assertCounted(query.resultAt(START), 2, List.of());
      assertThat(line)
          .startsWith("by-command: running; results on " + query.output())
          .contains(
              "waits 30 s for an absent source", "it is incomplete, since its rows mix sources");
      assertThat(Command.run("stream", "list", "--dir", stack.dir).succeeded().stdout().lines())
          .containsExactly(line.lines().findFirst().orElseThrow());
      assertThat(LiveQuery.instancesOn(stack)).hasSize(1);
      Command.run("stream", "withdraw", "--dir", stack.dir, query.name).succeeded();
    }
  }

  @Test
  void resultsAndWillsAreAccessCheckedAndEncrypted() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "guarded")) {
      Principal source = query.addSource("a");
      String topic = query.topicOf(source.name());
      query.deploySelect(Readings.COUNT);
      Principal nosy = stack.add("guarded-nosy", "sealed/guarded/#");
      nosy.rule("deny", "sub", query.output());
      PropolisClient nosyClient = query.connect(nosy);
      Collector<ReceivedMessage> overheard = Collector.subscribe(nosyClient, "sealed/guarded/#");
      byte[] will = Readings.batch(Readings.writer(), START, 50, START + 9000);

      ReceivedMessage result = query.readMessage();
      PropolisClient doomed =
          Principal.connect(
              source
                  .builder()
                  .clientIdSuffix("will")
                  .automaticReconnect(false)
                  .will(Message.builder(topic).payload(will).build()));
      try (doomed;
          RawClient usurper = new RawClient(stack)) {
        usurper.admitted(source.name() + ":will", source.token());
        ReceivedMessage published = overheard.next();
        assertThat(published.isWill()).isTrue();
        assertEncrypted(published);
      }
      // Neither a Will nor a stranger on a source's topic counts.
      nosyClient.publish(topic, Readings.batch(Readings.writer(), START, 70, START + 9000));
      query.connect(source).publish(topic, Readings.batch(writer, START, 2, START + 1000));

      Readings.assertCounted(query.resultAt(START), 2, List.of());
      assertThat(result.origin()).hasValue("guarded@stream");
      assertEncrypted(result);
      nosyClient.publish("sealed/guarded/last", new byte[1]);
      List<String> topics = new ArrayList<>();
      while (!topics.contains("sealed/guarded/last")) {
        topics.add(overheard.next().topic());
      }
      assertThat(topics).doesNotContain(query.output());
      assertThatThrownBy(
              () ->
                  query.connect(source).subscribe(query.output(), Qos.AT_LEAST_ONCE, message -> {}))
          .isInstanceOf(PropolisException.class);
      assertThatThrownBy(() -> nosyClient.describeQuery(query.name, 0))
          .hasMessageContaining("may subscribe");
    }
  }

  @Test
  void idleSourceHoldsNothingUpAndOneThatIsOffIsNamedToTheConsumerAndTheOperator()
      throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "ward")) {
      Principal idle = query.addSource("Küche:1 b");
      Principal off = query.addSource("off");
      query.deploySelect(
          "SELECT SOURCE() AS bed, SUM(value) FROM readings GROUP BY SOURCE(), TUMBLINGWINDOW(ss, 1)",
          // The idle source's first heartbeat with news leaves after 8 seconds.
          "silence_ms",
          15_000);
      long now = System.currentTimeMillis();
      query.connect(off).publish(query.topicOf(off.name()), Collector.utf8("off"));

      try (StreamSource source =
          StreamSource.builder(query.connect(idle), query.topicOf(idle.name()))
              .timeColumn("ts")
              .column("value", ColumnType.INT)
              .build()) {
        source.add(now, 72);

        assertThat(Readings.rowsOf(query.resultAt(now)))
            .containsExactly(List.of("ward-Küche:1 b", 72L));
        assertThat(query.resultAt(now).leftOut()).containsExactly("ward-off");
      }
      await()
          .atMost(Program.PATIENCE)
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThat(Command.run("stream", "list", "--dir", stack.dir).succeeded().stdout())
                      .contains(
                          "ward-off; a message from ward-off is bad: it has no place in the stream"));
    }
  }

  @Test
  void sourceSendsNothingOnAPlainTopic() throws Exception {
    try (PropolisClient client = stack.add("plain-source", "open/plain-source").connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "open/plain-source");
      StreamSource source =
          StreamSource.builder(client, "open/plain-source").timeColumn("ts").build();
      source.add(START);

      assertThatThrownBy(source::flush).hasMessageContaining("is not sealed");

      client.publish("open/plain-source", Collector.utf8("next"));
      assertThat(Collector.text(messages.next())).isEqualTo("next");
    }
  }

  @Test
  void payloadsAtTheLimitsAndAnOverfullWindowLeaveTheSameTaRunning() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "overfull")) {
      Principal source = query.addSource("a");
      String topic = query.topicOf(source.name());
      query.deploySelect(Readings.MEDIAN);
      List<ProcessHandle> instances = LiveQuery.instancesOn(stack);
      PropolisClient client = query.connect(source);

      client.publish(topic, new byte[0]);
      client.publish(topic, new byte[Content.MAX_QUERIED_PAYLOAD_SIZE]);
      // A batch but for its size, and then one that neither the query's log nor a call has room
      // for.
      byte[] batch = Readings.batch(Readings.writer(), START, 1, START + 9000);
      client.publish(topic, Arrays.copyOf(batch, Content.MAX_QUERIED_PAYLOAD_SIZE + 1));
      client.publish(topic, Arrays.copyOf(batch, 3 << 20));
      for (int sent = 0; sent < 30; sent++) {
        client.publish(topic, Readings.batch(writer, START, 16_000, START));
      }
      client.publish(topic, Readings.batch(writer, START + 1000, 3, START + 2000));

      assertThat(query.resultAt(START).status()).isEqualTo(WindowResult.Status.TOO_LARGE);
      assertThat(query.resultAt(START).faults())
          .containsExactly(new SourceFaults("overfull-a", 0, 0, 0, 0, 4));
      assertThat(query.resultAt(START + 1000).rows()).hasSize(1);
      assertThat(LiveQuery.instancesOn(stack)).hasSize(1).isEqualTo(instances);
      assertThat(stack.brokerLog())
          .contains(
              "In the query overfull, a message from overfull-a is bad: it has no place in the stream");
    }
  }

  @Test
  void stalledQueryHoldsUpNobodyForLongAndLosesNothing() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "stalled")) {
      Principal source = query.addSource("a");
      String topic = query.topicOf(source.name());
      query.deploySelect(Readings.COUNT);
      PropolisClient client = query.connect(source);
      ProcessHandle instance = LiveQuery.instancesOn(stack).get(0);
      List<CompletableFuture<Void>> sent = new ArrayList<>();

      signal("STOP", instance);
      try {
        for (int batch = 1; batch <= 40; batch++) {
          sent.add(
              client
                  .async()
                  .publish(
                      Message.builder(topic)
                          .payload(
                              Readings.batch(
                                  writer, START, 16_000, batch < 40 ? START : START + 1000))
                          .build()));
        }
        assertThat(sent.get(0)).succeedsWithin(Program.PATIENCE);
        PropolisClient other =
            query.connect(stack.add("stalled-other", "sealed/stalled/other", "open/stalled"));
        for (String otherTopic : List.of("sealed/stalled/other", "open/stalled")) {
          Collector<ReceivedMessage> messages = Collector.subscribe(other, otherTopic);
          IntStream.range(0, 200)
              .forEach(number -> other.publish(otherTopic, Collector.utf8(number)));
          for (int number = 0; number < 200; number++) {
            assertThat(Collector.text(messages.next())).isEqualTo(String.valueOf(number));
          }
        }
        assertThat(sent.get(39)).succeedsWithin(Program.PATIENCE);
      } finally {
        signal("CONT", instance);
      }

      Readings.assertCounted(query.resultAt(START), 40 * 16_000, List.of());
    }
  }

  @Test
  void deadTaIsFollowedByANewRunThatHasTheCutWindowWhole() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "restarted")) {
      Principal source = query.addSource("a");
      String topic = query.topicOf(source.name());
      query.deploySelect(Readings.COUNT);
      PropolisClient client = query.connect(source);
      client.publish(topic, Readings.batch(writer, START, 1, START + 1000));
      client.publish(topic, Readings.batch(writer, START + 1000, 1, START + 1000));
      Readings.assertCounted(query.resultAt(START), 1, List.of());

      LiveQuery.instancesOn(stack).get(0).destroyForcibly();

      client.publish(topic, Readings.batch(writer, START + 1500, 1, START + 2000));
      client.publish(topic, Readings.batch(writer, START + 2000, 4, START + 3000));

      Readings.assertCounted(query.resultAt(START + 1000), 2, List.of());
      Readings.assertCounted(query.resultAt(START + 2000), 4, List.of());
    }
  }

  private static void assertEncrypted(ReceivedMessage message) {
    assertThat(message.protection()).isEqualTo(ProtectionLevel.SEALED);
    assertThat(HexFormat.of().formatHex(message.payloadAtBroker()))
        .doesNotContain(HexFormat.of().formatHex(message.payload(), 0, 16));
  }

  static void signal(String name, ProcessHandle process) throws Exception {
    assertThat(
            new ProcessBuilder("kill", "-" + name, String.valueOf(process.pid())).start().waitFor())
        .isZero();
  }
}

package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.session.Sessions;
import dev.propolis.consumer.QueryConsumer;
import dev.propolis.consumer.internal.QueryFollower;
import dev.propolis.engine.Readings;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.stream.Column;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Queries over what Java clients publish with no special call. */
@ExtendWith(SharedStack.class)
class JsonQueriesIT {
  private static final List<Qos> QOS =
      List.of(Qos.AT_MOST_ONCE, Qos.AT_LEAST_ONCE, Qos.EXACTLY_ONCE);

  private final TestStack stack;

  JsonQueriesIT(TestStack stack) {
    this.stack = stack;
  }

  private Vitals consume(LiveQuery query) throws Exception {
    return Vitals.consume(
        query.connect(stack.add(query.name + "-reader", query.output())), query.name);
  }

  @Test
  void connectedDeviceLearnsOfAQueryAndOfItsRoleAndCountsOverAllItsTopics() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "later")) {
      Principal monitor = stack.add("later-monitor", query.topicOf("#"));
      stack.api("PUT", "/roles/later" + monitor.route());
      Principal joiner = stack.add("later-joiner", query.topicOf("joiner"));
      PropolisClient first = query.connect(monitor);
      PropolisClient second = query.connect(joiner);
      Collector<ClientEvent> events = new Collector<>();
      try (PropolisClient nurse =
          Principal.connect(
              stack.add("later-nurse", query.topicOf("#")).builder().onEvent(events))) {
        Collector<ReceivedMessage> dashboard = Collector.subscribe(nurse, query.topicOf("#"));

        query.start(Vitals.sql(query.topicOf("+"), Vitals.COUNTS));
        Vitals vitals = consume(query);
        stack.api("PUT", "/roles/later" + joiner.route());
        long from = query.awaitMembership(2);
        vitals.results.next(result -> result.end().toEpochMilli() > from);

        for (int i = 0; i < 30; i++) {
          first.publish(
              Message.builder(query.topicOf("bed" + i % 2))
                  .payload(Vitals.reading(i))
                  .qos(QOS.get(i % 3))
                  .build());
          first.publish(query.topicOf("bed0/status"), Vitals.reading(i));
        }
        second.publish(query.topicOf("joiner"), Collector.utf8("[{\"hr\":1},{\"hr\":2}]"));

        vitals.expectCounts(Map.of(monitor.name(), 30L, joiner.name(), 2L));
        await().atMost(Program.PATIENCE).until(() -> dashboard.rest().size() >= 61);
        assertThat(dashboard.rest()).hasSize(61).allMatch(message -> message.payload().length > 0);
        assertThat(events.rest()).isEmpty();
        assertThat(vitals.violations.rest()).isEmpty();
      }
    }
  }

  @Test
  void deviceThatComesAndGoesBesideAnIdleConnectionOfItsOwnLeavesNoGap() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "cron")) {
      Principal device = query.addSource("a");
      query.start(Vitals.sql(query.topicOf("+"), Vitals.COUNTS));
      query.connect(device);
      Vitals vitals = consume(query);
      vitals.awaitAllSources();

      for (int i = 0; i < 3; i++) {
        try (PropolisClient once = Principal.connect(device.builder().clientIdSuffix("once"))) {
          once.publish(
              Message.builder(query.topicOf(device.name()))
                  .payload(Vitals.reading(i))
                  .qos(QOS.get(i))
                  .build());
        }
      }
      try (PropolisClient last = Principal.connect(device.builder().clientIdSuffix("last"))) {
        last.publish(query.topicOf(device.name()), Vitals.reading(3));

        vitals.expectCounts(Map.of(device.name(), 4L));
      }
    }
  }

  @Test
  void thresholdsChangeWhileTheQueryRuns(@TempDir Path folder) throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "limits")) {
      Principal bed = query.addSource("a");
      query.start(
          Vitals.sql(
              query.topicOf("+"),
              "CREATE TABLE t (bed VARCHAR PRIMARY KEY, most INT); SELECT hr, most FROM vitals JOIN t ON bed = SOURCE() WHERE hr > most EMIT EVERY 200 ms"),
          "table",
          List.of(
              Map.of("name", "bed", "values", List.of(bed.name())),
              Map.of("name", "most", "values", List.of("120"))));
      Vitals vitals = consume(query);
      PropolisClient device = query.connect(bed);
      device.publish(query.topicOf(bed.name()), Vitals.reading(110));
      device.publish(query.topicOf(bed.name()), Vitals.reading(130));
      assertThat(Readings.rowsOf(vitals.results.next(tick -> !tick.rows().isEmpty())))
          .containsExactly(List.of(130L, 120L));

      Path file =
          Files.writeString(folder.resolve("limits.csv"), "bed,most\n" + bed.name() + ",100\n");
      assertThat(Command.run("stream", "table", "--dir", stack.dir, query.name, file).status())
          .isZero();
      query.awaitMembership(1);
      device.publish(query.topicOf(bed.name()), Vitals.reading(110));

      assertThat(Readings.rowsOf(vitals.results.next(tick -> !tick.rows().isEmpty())))
          .containsExactly(List.of(110L, 100L));
      assertThat(vitals.violations.rest()).isEmpty();
    }
  }

  @Test
  void messageThatTheBrokerHoldsBackIsAViolationAfterWhichResultsGoOn() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "held")) {
      query.addSource("a");
      query.start(Vitals.sql(query.topicOf("+"), Vitals.ALERTS));
      PropolisClient reader = query.connect(stack.add("held-reader", query.output()));
      Collector<ReceivedMessage> messages = Collector.subscribe(reader, query.output());
      List<Object> told = new ArrayList<>();
      QueryFollower follower =
          new QueryFollower(
              Sessions.of(reader.async()),
              query.name,
              UnaryOperator.identity(),
              new QueryFollower.Listener() {
                @Override
                public void onResult(WindowResult result, List<Column> columns) {
                  told.add(result.status());
                }

                @Override
                public void onViolation(ViolationException violation) {
                  told.add(violation.kind());
                }
              });
      while (told.isEmpty()) {
        follower.accept(messages.next());
      }

      messages.next();
      follower.accept(messages.next());
      assertThat(told)
          .containsExactly(WindowResult.Status.COMPLETE, ViolationException.Kind.BROKEN_LOG);

      while (told.size() < 4) {
        follower.accept(messages.next());
      }
      assertThat(told).endsWith(WindowResult.Status.MISSING, WindowResult.Status.COMPLETE);
    }
  }

  @Test
  void consumerOfAlertsGetsOnlyNewsFollowsARedeploymentAndHearsOfSilence() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "alerts")) {
      Principal bed = query.addSource("a");
      String topic = query.topicOf(bed.name());
      query.start(Vitals.sql(query.topicOf("+"), Vitals.ALERTS));
      PropolisClient device = query.connect(bed);
      PropolisClient reader = query.connect(stack.add("alerts-reader", query.output()));
      Vitals vitals = new Vitals();
      QueryConsumer consumer =
          QueryConsumer.subscribe(
              reader,
              query.name,
              verifier -> verifier.maxSilence(Duration.ofSeconds(12)),
              vitals.results,
              vitals.violations);
      device.publish(topic, Vitals.reading(70));
      vitals.awaitAllSources();

      reader.publish(query.output(), Collector.utf8("forged"));
      Thread.sleep(600);
      device.publish(topic, Vitals.reading(72));
      device.publish(topic, Vitals.reading(130));
      assertThat(Readings.rowsOf(vitals.results.next())).containsExactly(List.of(bed.name(), 130L));
      assertThat(consumer.columns()).extracting(Column::name).containsExactly("bed", "hr");

      query.start(
          Vitals.sql(query.topicOf("+"), Vitals.ALERTS.replace(", hr", ", hr + 1 AS more")),
          "replace",
          true);
      await().atMost(Program.PATIENCE).until(() -> consumer.columns().get(1).name().equals("more"));
      vitals.results.next();
      device.publish(topic, Vitals.reading(140));
      assertThat(Readings.rowsOf(vitals.results.next(result -> !result.rows().isEmpty())))
          .containsExactly(List.of(bed.name(), 141L));
      assertThat(vitals.violations.rest()).noneMatch(violation -> violation.kind().isTampering());

      query.withdraw();
      vitals.violations.next(violation -> violation.kind() == ViolationException.Kind.SILENT);
      consumer.close();
    }
  }
}

package dev.propolis.it.lifecycle;

import static dev.propolis.it.support.Packets.CONNACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.engine.Readings;
import dev.propolis.it.ace.PasswordExtension;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.ace.RefusalReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What an operator can see and change without a restart. */
@ExtendWith(SharedStack.class)
class RunningBrokerIT {
  private static final byte[] NONE = new byte[0];

  @TempDir static Path home;
  private static TestStack stack;
  private static BrokerCopy broker;

  @BeforeAll
  static void start(TestStack shared) throws Exception {
    stack = shared;
    broker =
        new BrokerCopy(stack, home).inMemory().configure(">broker<", ">${ENV:PROPOLIS_AUDIENCE}<");
    broker.environment.put("PROPOLIS_AUDIENCE", stack.get("audience"));
    BrokerCopy.install(broker.extension.resolveSibling("passwords"), PasswordExtension.class, 1000);
    BrokerCopy.install(broker.extension.resolveSibling("metrics"), MetricsExtension.class, 10);
    broker.start().awaitFeed();
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  private static long metric(String name) throws IOException {
    return Files.readAllLines(broker.extension.resolveSibling("metrics").resolve("metrics"))
        .stream()
        .filter(line -> line.startsWith("propolis." + name + "="))
        .mapToLong(line -> Long.parseLong(line.substring(line.indexOf('=') + 1)))
        .findFirst()
        .orElse(-1);
  }

  private static long awaitMetric(String name, long least) {
    return await(name).atMost(Program.PATIENCE).until(() -> metric(name), value -> value >= least);
  }

  private static void edit(String text, String replacement, String outcome) throws IOException {
    long before = awaitMetric("config." + outcome, 0);
    broker.configure(text, replacement);
    awaitMetric("config." + outcome, before + 1);
  }

  private static Packets.Packet logIn(RawClient raw) throws IOException {
    return raw.exchange(Packets.connect("live-plc", false, NONE, null, "plc", "sesame"));
  }

  @Test
  void listenersOpenAndCloseLiveAndABrokenEditChangesNothing() throws Exception {
    String open = "<listeners><listener name='second' tokenless='next-extension'/></listeners>";
    try (RawClient principal =
        broker.raw().admitted("live-user", stack.add("live-user", "live/#").token())) {
      edit("</broker>", "</broker>" + open, "reloads");
      edit("<listeners>", "<listener>", "refusals");
      broker.process().awaitOutput("config.xml, line ");
      assertThat(broker.process().output())
          .containsPattern("keeps its last good configuration: .*config.xml, line \\d+");

      try (RawClient legacy = broker.rawOnSecond()) {
        logIn(legacy).is(CONNACK, 0);
        edit(open.replace("<listeners>", "<listener>"), "", "reloads");
        legacy.read().refuses(Packets.DISCONNECT, RefusalReason.NO_TOKEN);
      }
      try (RawClient late = broker.rawOnSecond()) {
        logIn(late).refuses(CONNACK, RefusalReason.MALFORMED_CREDENTIALS);
      }
      principal.ping().is(Packets.PINGRESP, 0);
    }
  }

  @Test
  void aNewSecretAndNoncesApplyLive() throws Exception {
    Principal user = stack.add("live-opaque", "live/#");
    String nonces = "<cnonce-lifetime>600</cnonce-lifetime>";
    edit("<broker>", "<broker>" + nonces, "reloads");
    try (RawClient raw = broker.raw()) {
      raw.connect(user.name(), user.token(), NONE, null)
          .refuses(CONNACK, RefusalReason.CNONCE_STALE);
    }
    edit(nonces, "", "reloads");

    edit("<secret>", "<secret>wrong", "reloads");
    broker.process().awaitOutput("answered 401");
    edit("<secret>wrong", "<secret>", "reloads");
    broker.awaitFeed();
  }

  @Test
  void metricsShowDecisionsTheTeeAndWindows() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "metered")) {
      Principal source = query.addSource("a");
      query.deploySelect(Readings.COUNT);
      broker.process().awaitOutput("Propolis runs the query metered");
      try (PropolisClient client =
              Principal.connect(source.builder().broker("127.0.0.1", broker.port));
          RawClient raw = broker.raw().admitted(source.name(), source.token())) {
        client.publish(query.topicOf(source.name()), Readings.batch(Readings.writer(), 0, 1, 1000));
        raw.publish("elsewhere", NONE).refuses(Packets.PUBACK, RefusalReason.OUT_OF_SCOPE);
      }

      for (String counted :
          List.of(
              "query.window.delay",
              "authenticated.exporter",
              "tee.calls",
              "tee.operations",
              "tee.cache.hits")) {
        awaitMetric(counted, 1);
      }
      assertThat(awaitMetric("publish.refused.out_of_scope", 1)).isEqualTo(1);
      assertThat(awaitMetric("tee.ready", 2)).isEqualTo(2);
      for (String level : List.of("tee.queue", "tee.cache.misses", "query.queue.bytes")) {
        awaitMetric(level, 0);
      }
    }
  }
}

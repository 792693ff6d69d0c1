package dev.propolis.it.proxy;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Markers.filesHolding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Markers;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mosquitto's clients, paho and MQTT.js, unchanged, through the packaged proxy. */
@ExtendWith(SharedStack.class)
class StockClientsIT {
  private static final List<String> LEVELS = List.of("plain", "sealed", "e2e");
  private static final List<Qos> QOS =
      List.of(Qos.AT_MOST_ONCE, Qos.AT_LEAST_ONCE, Qos.EXACTLY_ONCE);
  private static final String STATE = "spBv1.0/STATE/scada";
  private static final String NBIRTH = "spBv1.0/ward/NBIRTH/pump";
  private static final String NDEATH = "spBv1.0/ward/NDEATH/pump";

  @TempDir static Path dir;
  private static TestStack stack;
  private static ProxyProcess proxy;

  /** Publishes as one kind of client does. */
  private interface Sender {
    CompletableFuture<Void> publish(String topic, String payload, int qos) throws Exception;
  }

  @BeforeAll
  static void start(TestStack shared) throws Exception {
    stack = shared;
    stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
    stack.seal("spBv1.0/#");
    stack.awaitFeed();
    proxy = new ProxyProcess(stack, stack.port(), dir);
  }

  @AfterAll
  static void stop() throws IOException {
    proxy.close();
  }

  @Test
  void everyClientReadsEveryOtherAndTheBrokerReadsOnlyPlainTopics() throws Exception {
    String filter = "+/all/#";
    Map<String, String> markers = new HashMap<>();
    LEVELS.forEach(level -> markers.put(level, level + "-" + UUID.randomUUID()));
    Map<String, Sender> senders = new LinkedHashMap<>();
    Map<String, StockClient> readers = new LinkedHashMap<>();
    Principal mosquitto = stack.add("stock-mosquitto", filter);
    Principal direct = stack.add("stock-java", filter);

    try (StockProgram paho = StockProgram.paho();
        StockProgram mqttJs = StockProgram.mqttJs();
        PropolisClient library = direct.connect();
        Program sub311 =
            new Program(mosquitto("mosquitto_sub", mosquitto, "311", "-t", filter, "-q", 2, "-v"));
        Program sub5 =
            new Program(mosquitto("mosquitto_sub", mosquitto, "5", "-t", filter, "-q", 2, "-v"))) {
      // For a session that is away, the broker also has to store each message.
      mqttJs.client(direct, proxy.port).lasting("away").connect().subscribe(filter, 1).close();
      // Only a message shows that mosquitto_sub has subscribed.
      library.publish(
          Message.builder("plain/all/ready").payload(utf8("ready")).retain(true).build());
      sub311.awaitOutput("ready");
      sub5.awaitOutput("ready");
      library.publish(Message.builder("plain/all/ready").retain(true).build());

      Collector<ReceivedMessage> atLibrary = Collector.subscribe(library, "+/all/+/+");
      senders.put(direct.name(), senderOf(library));
      for (String version : List.of("311", "5")) {
        senders.put(
            mosquitto.name() + "." + version,
            (topic, payload, qos) -> {
              run(
                  mosquitto(
                      "mosquitto_pub", mosquitto, version, "-t", topic, "-m", payload, "-q", qos));
              return CompletableFuture.completedFuture(null);
            });
        for (String carrier : List.of("tcp", "ws")) {
          for (StockProgram program : List.of(paho, mqttJs)) {
            String name =
                String.join("-", "stock", program == paho ? "paho" : "js", carrier, version);
            StockClient client =
                program
                    .client(stack.add(name, filter), proxy.port)
                    .mqtt5(version.equals("5"))
                    .websocket(carrier.equals("ws"))
                    .connect()
                    .subscribe("+/all/+/+", 2);
            senders.put(name, client::publish);
            readers.put(name, client);
          }
        }
      }

      List<String> sent = new ArrayList<>();
      for (Map.Entry<String, Sender> sender : senders.entrySet()) {
        for (String level : LEVELS) {
          for (int qos = 0; qos <= 2; qos++) {
            String topic = level + "/all/" + sender.getKey() + "/" + qos;
            assertThat(sender.getValue().publish(topic, markers.get(level), qos))
                .as(topic)
                .succeedsWithin(Program.PATIENCE);
            sent.add(topic + " " + markers.get(level));
          }
        }
      }

      for (Map.Entry<String, StockClient> reader : readers.entrySet()) {
        List<StockClient.Arrival> arrived = next(reader.getValue().arrivals, sent.size());
        assertThat(arrived)
            .as(reader.getKey())
            .allMatch(each -> each.topic().endsWith("/" + each.qos()))
            .map(each -> each.topic() + " " + each.payload())
            .containsExactlyInAnyOrderElementsOf(sent);
        if (reader.getKey().endsWith("-5")) {
          arrived.forEach(
              each ->
                  checkProvenance(
                      each.topic(),
                      each.level(),
                      (String) each.properties().get("propolis-origin")));
        }
      }
      assertThat(next(atLibrary, sent.size()))
          .allSatisfy(
              each ->
                  checkProvenance(
                      each.topic(), each.protection().label(), each.origin().orElse(null)))
          .map(each -> each.topic() + " " + text(each))
          .containsExactlyInAnyOrderElementsOf(sent);
      for (Program sub : List.of(sub311, sub5)) {
        await()
            .atMost(Program.PATIENCE)
            .untilAsserted(
                () ->
                    assertThat(
                            sub.stdout()
                                .lines()
                                .filter(line -> !line.startsWith("plain/all/ready")))
                        .containsExactlyInAnyOrderElementsOf(sent));
      }

      StockClient last =
          paho.client(direct, proxy.port)
              .will("sealed/all/will", markers.get("sealed"), false)
              .connect();
      for (String level : LEVELS) {
        String marker = markers.get(level);
        assertThat(
                last.publish(
                    level + "/all/last", marker, 1, !level.equals("e2e"), Map.of("note", marker)))
            .succeedsWithin(Program.PATIENCE);
      }
      checkThatTheBrokerHasOnlyThePlainOne(markers);
    }
  }

  @Test
  void killingTheProxyLosesNothingAndQos2StaysExactlyOnce() throws Exception {

    String filter = "+/kill/#";
    Map<String, Sender> senders = new LinkedHashMap<>();
    Map<String, Queue<String>> readers = new LinkedHashMap<>();
    List<StockClient> devices = new ArrayList<>();

    try (StockProgram paho = StockProgram.paho();
        StockProgram mqttJs = StockProgram.mqttJs();
        PropolisClient library = stack.add("kill-java", filter).connect()) {
      // The Java client avoids the proxy, so each direction also shows by itself.
      Queue<String> atLibrary = new ConcurrentLinkedQueue<>();
      library.subscribe(
          filter,
          Qos.EXACTLY_ONCE,
          message -> atLibrary.add(message.topic() + " " + text(message)));
      senders.put("kill-java", senderOf(library));
      readers.put("kill-java", atLibrary);
      for (StockProgram program : List.of(paho, mqttJs)) {
        String name = program == paho ? "kill-paho" : "kill-js";
        Queue<String> arrived = new ConcurrentLinkedQueue<>();
        StockClient device =
            program
                .client(stack.add(name, filter), proxy.port)
                .mqtt5(program == mqttJs)
                .lasting("device")
                .onMessage(message -> arrived.add(message.topic() + " " + message.payload()))
                .connect()
                .subscribe(filter, 2);
        devices.add(device);
        senders.put(name, device::publish);
        readers.put(name, arrived);
      }

      List<String> sent = new ArrayList<>();
      for (int kill = 0; kill < 3; kill++) {
        Map<String, CompletableFuture<Void>> batch = new LinkedHashMap<>();
        for (int round = 0; round < 10; round++) {
          batch.putAll(publishEverywhere(senders, kill + "." + round));
        }
        int midstream = sent.size() + batch.size() * (kill + 1) / 6;
        await()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(2))
            .atMost(Program.PATIENCE)
            .until(() -> readers.get("kill-paho").size() >= midstream);
        proxy.killAndRestart();
        sent.addAll(batch.keySet());
        awaitArrival(batch, readers);
      }
      // A second copy would come before these.
      Map<String, CompletableFuture<Void>> ends = publishEverywhere(senders, "end");
      sent.addAll(ends.keySet());
      awaitArrival(ends, readers);

      Predicate<String> atQos2 = message -> message.contains("/2 ");
      readers.forEach(
          (name, arrived) ->
              assertThat(arrived.stream().filter(atQos2))
                  .as(name)
                  .containsExactlyInAnyOrderElementsOf(sent.stream().filter(atQos2).toList()));
      assertThat(devices).allMatch(device -> device.connections() > 3);
    }
  }

  @Test
  void sparkplugHostAndEdgeNodeKnowEachOthersStateOnSealedTopics() throws Exception {

    Principal scada = stack.add("sparkplug-scada", "spBv1.0/#");
    Principal pump = stack.add("sparkplug-pump", "spBv1.0/ward/+/pump");
    pump.rule("allow", "sub", STATE);

    try (StockProgram paho = StockProgram.paho();
        StockProgram mqttJs = StockProgram.mqttJs()) {
      StockClient host = host(mqttJs, scada, 1);
      StockClient node = node(paho, pump, 0, 1);
      expectFromPump(host, NBIRTH, Sparkplug.birth(0));
      node.breakConnection();
      expectFromPump(host, NDEATH, Sparkplug.death(0));

      node(paho, pump, 1, 1);
      expectFromPump(host, NBIRTH, Sparkplug.birth(1));
      // It returns before its old connection is seen to be dead, which is what bdSeq is for.
      node = node(paho, pump, 2, 1);
      assertThat(next(host.arrivals, 2))
          .map(StockClient.Arrival::payload)
          .containsExactlyInAnyOrder(Sparkplug.death(1), Sparkplug.birth(2));

      host.breakConnection();
      assertThat(node.arrivals.next().payload()).isEqualTo(Sparkplug.state(false, 1));
      assertThat(
              paho.client(pump, proxy.port)
                  .mqtt5(false)
                  .connect()
                  .subscribe(STATE, 1)
                  .arrivals
                  .next())
          .isEqualTo(new StockClient.Arrival(STATE, Sparkplug.state(false, 1), 1, true, Map.of()));

      host = host(mqttJs, scada, 2);
      assertThat(node.arrivals.next().payload()).isEqualTo(Sparkplug.state(true, 2));
      node.breakConnection();
      expectFromPump(host, NDEATH, Sparkplug.death(2));
      node(paho, pump, 3, 2);
      expectFromPump(host, NBIRTH, Sparkplug.birth(3));
    }
  }

  @ParameterizedTest
  @CsvSource({"python, sealed", "node, e2e"})
  void exampleRuns(String language, String level) throws Exception {
    String topic = level + "/example/hr";
    Principal bed = stack.add("example-" + language, topic);
    Path folder = Program.ROOT.resolve("examples/" + language);
    ProcessBuilder example =
        language.equals("python")
            ? StockProgram.python(
                folder.resolve("exchange.py").toString(), String.valueOf(proxy.port), topic)
            : StockProgram.node(
                folder.resolve("exchange.js").toString(), "mqtt://127.0.0.1:" + proxy.port, topic);
    example.environment().putAll(Map.of("MQTT_USER", bed.name(), "MQTT_PASSWORD", bed.secret()));

    assertThat(run(example)).isEqualTo("{\"hr\":72} (%s, from %s)\n", level, bed.name());
  }

  @Test
  void readmeUsesASealedTopicFromPythonInUnderTenLines() throws Exception {
    String example = Page.read("README.md").blocks("python").get(0);
    assertThat(example.lines()).hasSizeLessThan(10);
    assertThat(example).contains("1883");
    stack.seal("python-ward/#");
    // The files must be those of the command, since the example reads them.
    stack.admin("client", "add", "python-nurse", "--sub", "python-ward/+/ecg").succeeded();
    stack.admin("client", "add", "python-bed1", "--pub", "python-ward/python-bed1/#").succeeded();
    String script =
        example
            .replaceAll("nurse|bed1|ward", "python-$0")
            .replace("1883", String.valueOf(proxy.port))
            .replace("/tmp/stack", stack.dir.toString());

    assertThat(run(StockProgram.python("-c", script))).isEqualTo("72 bpm\n");
  }

  private static void checkThatTheBrokerHasOnlyThePlainOne(Map<String, String> markers)
      throws Exception {
    Path heap = dir.resolve("heap.hprof");
    Markers.dumpBrokerHeap(stack, heap);
    for (Path place : List.of(heap, stack.dir.resolve("broker/data"))) {
      assertThat(filesHolding(place, markers.get("plain")))
          .as("the plain marker in %s", place)
          .isNotEmpty();
    }
    // The folder of the heap dump also has the proxy's files.
    for (Path place : List.of(dir, stack.dir)) {
      assertThat(filesHolding(place, markers.get("sealed"))).isEmpty();
      assertThat(filesHolding(place, markers.get("e2e"))).isEmpty();
    }
    assertThat(proxy.log()).doesNotContain(markers.values());
  }

  /** A topic's first level is its protection, and its third starts with its publisher's name. */
  private static void checkProvenance(String topic, String level, String origin) {
    String[] levels = topic.split("[/.]", -1);
    assertThat(level).isEqualTo(levels[0]);
    assertThat(origin).as(topic).isEqualTo(level.equals("plain") ? null : levels[2]);
  }

  /** Has each sender publish at each level, at QoS 1 and 2. A key is a topic and the payload. */
  private static Map<String, CompletableFuture<Void>> publishEverywhere(
      Map<String, Sender> senders, String payload) throws Exception {
    Map<String, CompletableFuture<Void>> sent = new LinkedHashMap<>();
    for (Map.Entry<String, Sender> sender : senders.entrySet()) {
      for (String level : LEVELS) {
        for (int qos = 1; qos <= 2; qos++) {
          String topic = level + "/kill/" + sender.getKey() + "/" + qos;
          sent.put(topic + " " + payload, sender.getValue().publish(topic, payload, qos));
        }
      }
    }
    return sent;
  }

  private static void awaitArrival(
      Map<String, CompletableFuture<Void>> sent, Map<String, Queue<String>> readers) {
    sent.forEach(
        (message, answer) -> assertThat(answer).as(message).succeedsWithin(Program.PATIENCE));
    await()
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () -> {
              for (Map.Entry<String, Queue<String>> reader : readers.entrySet()) {
                Set<String> missing = new TreeSet<>(sent.keySet());
                missing.removeAll(Set.copyOf(reader.getValue()));
                assertThat(missing).as("missing at %s; %s", reader.getKey(), proxy.log()).isEmpty();
              }
            });
  }

  /** Returns a Sparkplug host application that has announced itself. */
  private static StockClient host(StockProgram program, Principal login, long time)
      throws IOException {
    StockClient host =
        program
            .client(login, proxy.port)
            .clientId("scada")
            .will(STATE, Sparkplug.state(false, time), true)
            .connect()
            .subscribe("spBv1.0/ward/#", 1);
    assertThat(host.publish(STATE, Sparkplug.state(true, time), 1, true, Map.of()))
        .succeedsWithin(Program.PATIENCE);
    return host;
  }

  /**
   * Returns an edge node of MQTT 3.1.1, which announces itself once it has found its host online.
   */
  private static StockClient node(StockProgram program, Principal login, int bdSeq, long hostTime)
      throws Exception {
    StockClient node =
        program
            .client(login, proxy.port)
            .mqtt5(false)
            .clientId("pump")
            .will(NDEATH, Sparkplug.death(bdSeq), false)
            .connect()
            .subscribe(STATE, 1);
    assertThat(node.arrivals.next())
        .isEqualTo(
            new StockClient.Arrival(STATE, Sparkplug.state(true, hostTime), 1, true, Map.of()));
    assertThat(node.publish(NBIRTH, Sparkplug.birth(bdSeq), 0)).succeedsWithin(Program.PATIENCE);
    return node;
  }

  private static void expectFromPump(StockClient host, String topic, String payload)
      throws InterruptedException {
    StockClient.Arrival message = host.arrivals.next();
    assertThat(List.of(message.topic(), message.payload())).containsExactly(topic, payload);
    assertThat(message.properties())
        .containsEntry("propolis-level", "sealed")
        .containsEntry("propolis-origin", "sparkplug-pump")
        .containsEntry("propolis-will", String.valueOf(topic.equals(NDEATH)));
  }

  private static Sender senderOf(PropolisClient client) {
    return (topic, payload, qos) ->
        client
            .async()
            .publish(Message.builder(topic).payload(utf8(payload)).qos(QOS.get(qos)).build());
  }

  private static ProcessBuilder mosquitto(
      String program, Principal login, String version, Object... options) throws IOException {
    return new ProcessBuilder(
        Stream.concat(
                Stream.of(
                    program,
                    "-h",
                    "127.0.0.1",
                    "-p",
                    proxy.port,
                    "-u",
                    login.name(),
                    "-P",
                    login.secret(),
                    "-V",
                    version),
                Stream.of(options))
            .map(Object::toString)
            .toList());
  }

  private static String run(ProcessBuilder command) throws IOException, InterruptedException {
    try (Program program = new Program(command)) {
      return program.finish(Program.PATIENCE).succeeded().stdout();
    }
  }

  private static <T> List<T> next(Collector<T> items, int count) throws InterruptedException {
    List<T> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(items.next());
    }
    return taken;
  }
}

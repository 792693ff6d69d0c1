package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.util.JSONArrayUtils;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.TestStack;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * eKuiper behind a stock HiveMQ with no checks. The sources have TLS, as ours do. eKuiper
 * subscribes without, at its default QoS of 1.
 */
final class EkuiperRun implements AutoCloseable {
  /** The server's path, or nothing if {@code scripts/bench} could not build it. */
  static final Optional<String> SERVER =
      Optional.ofNullable(System.getProperty("propolis.bench.ekuiper"));

  private static final String SETTINGS =
      """
      basic: {logLevel: warn, consoleLog: true, ip: 127.0.0.1, port: %d, restIp: 127.0.0.1, restPort: %d, pprof: false}
      source: {httpServerIp: 127.0.0.1, httpServerPort: %d}
      store: {type: sqlite}
      """;

  /** A window of a round's events spares it the watermarks, which our query has. */
  private static final String PER_BED =
      "SELECT meta(topic) AS bed, COUNT(*) AS n, AVG(hr) AS mean, STDDEV(hr) AS spread, LAST_VALUE(spo2, true) AS latest FROM vitals WHERE probe->`on` GROUP BY meta(topic), COUNTWINDOW(%d)";

  private final int plainPort = LoopbackPorts.reserveAny();
  private final int restPort = LoopbackPorts.reserveAny();
  private final HttpClient http =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private final List<RawClient> connections = new ArrayList<>();
  private final List<Publisher> sources = new ArrayList<>();
  private final BrokerCopy broker;
  private final long messagesPerSource;
  private Program server;
  private RawClient dashboard;

  EkuiperRun(TestStack stack, Path dir, int messagesPerSource) throws IOException {
    this.messagesPerSource = messagesPerSource;
    broker = new BrokerCopy(stack, dir.resolve("broker")).unchecked(plainPort);
  }

  void start(Path home, int sourceCount) throws Exception {
    broker.start();
    for (String folder : List.of("etc", "data", "log", "plugins")) {
      Files.createDirectories(home.resolve(folder));
    }
    String mqtt = "tcp://127.0.0.1:" + plainPort;
    Files.writeString(
        home.resolve("etc/kuiper.yaml"),
        SETTINGS.formatted(LoopbackPorts.reserveAny(), restPort, LoopbackPorts.reserveAny()));
    Files.writeString(
        home.resolve("etc/mqtt_source.yaml"), "default: {qos: 1, server: '" + mqtt + "'}");
    ProcessBuilder command = new ProcessBuilder(SERVER.orElseThrow());
    command.environment().put("KuiperBaseKey", home.toString());
    server = new Program(command).awaitOutput("Serving kuiper");

    post(
        "/streams",
        Map.of("sql", "CREATE STREAM vitals () WITH (DATASOURCE = \"ward/+\", FORMAT = \"json\")"));
    post(
        "/rules",
        Map.of(
            "id", "fleet",
            "sql", PER_BED.formatted(sourceCount * messagesPerSource),
            "actions",
                List.of(Map.of("mqtt", Map.of("server", mqtt, "topic", "results", "qos", 1))),
            // By default it drops what it cannot keep up with.
            "options", Map.of("disableBufferFullDiscard", true)));
    dashboard = connect("dashboard");
    dashboard.exchange(Packets.subscribe(0, "results"));
    while (sources.size() < sourceCount) {
      sources.add(new Publisher(connect("bed" + sources.size())));
    }
  }

  List<ProcessHandle> processes() {
    return List.of(broker.process().handle(), server.handle());
  }

  static byte[] packet(int source, byte[] reading) {
    return Packets.publish(2, "ward/bed" + source, new byte[0], reading);
  }

  /** Returns once the result that counts every event has come. */
  void run(List<byte[]> packets) throws Exception {
    Publisher.sendAll(sources, packets);
    String result = dashboard.read().body();
    assertThat(JSONArrayUtils.parse(result.substring(result.indexOf('['))))
        .hasSize(sources.size())
        .allMatch(row -> ((Map<?, ?>) row).get("n").equals(messagesPerSource));
  }

  private RawClient connect(String clientId) throws IOException {
    RawClient raw = broker.raw();
    connections.add(raw);
    raw.exchange(Packets.connect(clientId, new byte[0], null)).is(Packets.CONNACK, 0);
    return raw;
  }

  private void post(String path, Map<String, Object> body) throws Exception {
    HttpResponse<String> answer =
        http.send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
                .POST(HttpRequest.BodyPublishers.ofString(JSONObjectUtils.toJSONString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(201);
  }

  @Override
  public void close() throws IOException {
    try (broker) {
      for (RawClient connection : connections) {
        connection.close();
      }
      if (server != null) {
        server.close();
      }
    }
  }
}

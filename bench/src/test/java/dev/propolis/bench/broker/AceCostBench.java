package dev.propolis.bench.broker;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.client.ProofKey;
import dev.propolis.client.ProofMethod;
import dev.propolis.client.PropolisClient;
import dev.propolis.it.support.Principal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The ACE paper's table: what it costs to authenticate, token request included, and then to
 * publish. It counts all loopback traffic, so the machine must have no other.
 */
class AceCostBench {
  private static final int CLIENTS = 100;
  private static final int MESSAGES = 50;
  private static final byte[] PAYLOAD = new byte[100];

  private record Connected(Runnable publish, Runnable leave) {}

  private record Method(String name, ProcessHandle broker, Supplier<Connected> connect) {}

  private final Map<List<String>, List<Double>> figures = new LinkedHashMap<>();

  @Test
  void byMethod(@TempDir Path dir) throws Exception {
    try (Site site = new Site(dir)) {
      site.unchecked.start();
      site.ours
          .configure(
              "</broker>",
              "</broker><listeners><listener name='main' tokenless='authz-info'/></listeners>")
          .process()
          .awaitOutput("has reloaded");
      List<Method> methods =
          List.of(
              new Method(
                  "plain MQTT", site.unchecked.process().handle(), () -> withoutSecurity(site)),
              ace(site, ProofMethod.EXPORTER, ProofKey.HS256),
              ace(site, ProofMethod.EXPORTER, ProofKey.ED25519),
              ace(site, ProofMethod.CHALLENGE, ProofKey.HS256),
              ace(site, ProofMethod.CHALLENGE, ProofKey.ED25519),
              ace(site, ProofMethod.PSK, ProofKey.HS256),
              ace(site, ProofMethod.RAW_PUBLIC_KEY, ProofKey.ED25519));
      // Each broker's compilers get the same amount of work before the first round.
      for (Method method : methods.subList(1, methods.size())) {
        for (Method each : List.of(method, methods.get(0), method, methods.get(0))) {
          measure(each);
        }
      }
      figures.clear();
      for (int round = 0; round < Plan.rounds(); round++) {
        for (Method method : methods) {
          measure(method);
        }
      }
      weigh(methods);
    }
    for (Map.Entry<List<String>, List<Double>> figure : figures.entrySet()) {
      Results.figure(
          "ace_cost",
          figure.getKey().get(0),
          figure.getKey().get(1),
          new Samples(figure.getValue()));
    }
  }

  private static Connected withoutSecurity(Site site) {
    Mqtt5BlockingClient client =
        Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(site.plainPort).buildBlocking();
    client.connect();
    return new Connected(
        () ->
            client
                .publishWith()
                .topic("plain/cost")
                .qos(MqttQos.AT_LEAST_ONCE)
                .payload(PAYLOAD)
                .send(),
        client::disconnect);
  }

  private static Method ace(Site site, ProofMethod method, ProofKey key) throws Exception {
    Principal principal = site.add("plain/cost");
    return new Method(
        method.name().toLowerCase(Locale.ROOT) + " " + key,
        site.ours.process().handle(),
        () -> {
          PropolisClient client =
              Principal.connect(
                  principal
                      .builder()
                      .broker("127.0.0.1", site.ours.port)
                      .proofMethod(method)
                      .proofKey(key));
          return new Connected(() -> client.publish("plain/cost", PAYLOAD), client::close);
        });
  }

  private void measure(Method method) throws Exception {
    List<Connected> clients = new ArrayList<>();
    cost(
        method,
        "authenticate",
        CLIENTS,
        () -> Stream.generate(method.connect()).limit(CLIENTS).forEach(clients::add));
    cost(
        method,
        "publish",
        CLIENTS * MESSAGES,
        () ->
            IntStream.range(0, CLIENTS * MESSAGES)
                .forEach(i -> clients.get(i % CLIENTS).publish().run()));
    clients.forEach(client -> client.leave().run());
  }

  /** No client leaves before the end, since the heap that it frees would count for the next. */
  private void weigh(List<Method> methods) throws Exception {
    List<Connected> clients = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      for (Method method : methods) {
        long client = Machine.heapBytesAfterGc(ProcessHandle.current());
        long broker = Machine.heapBytesAfterGc(method.broker());
        Stream.generate(method.connect()).limit(CLIENTS).forEach(clients::add);
        client = Machine.heapBytesAfterGc(ProcessHandle.current()) - client;
        broker = Machine.heapBytesAfterGc(method.broker()) - broker;
        note(method.name() + ", client heap", "KB", client / 1e3 / CLIENTS);
        note(method.name() + ", broker heap", "KB", broker / 1e3 / CLIENTS);
      }
    }
    clients.forEach(client -> client.leave().run());
  }

  private void cost(Method method, String what, int count, Runnable work) throws IOException {
    System.gc();
    double client = Machine.ownCpuSeconds(ProcessHandle.current());
    double broker = Machine.cpuSeconds(method.broker());
    long bytes = Machine.loopbackBytes();
    work.run();
    String name = method.name() + ", " + what;
    note(name + ", wire", "bytes", (double) (Machine.loopbackBytes() - bytes) / count);
    note(
        name + ", client CPU",
        "ms",
        1e3 * (Machine.ownCpuSeconds(ProcessHandle.current()) - client) / count);
    note(name + ", broker CPU", "ms", 1e3 * (Machine.cpuSeconds(method.broker()) - broker) / count);
  }

  private void note(String name, String unit, double value) {
    figures.computeIfAbsent(List.of(name, unit), key -> new ArrayList<>()).add(value);
  }
}

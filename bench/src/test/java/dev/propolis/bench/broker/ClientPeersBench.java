package dev.propolis.bench.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.protocol.ProtectionLevel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * From one client's call to another's handler, with default settings: HiveMQ's client through a
 * broker with TLS and no checks, our client, and HiveMQ's client through the proxy.
 */
class ClientPeersBench {
  private static final String STOCK = "HiveMQ's client";
  private static final String OURS = "our client";
  private static final String PROXIED = "through the proxy";
  private static final int WARM_UP_PASSES = 2;
  private static final int ROUNDS_PER_PASS = 2;

  @TempDir static Path dir;
  private static Site site;
  private static ProxyProcess proxy;
  private static int topics;

  record Case(ProtectionLevel level, int qos) {
    int messages() {
      return qos == 0 ? 12_000 : 5_000;
    }

    @Override
    public String toString() {
      return "%s, QoS %d, %d B".formatted(level.label(), qos, WholePath.SIZE);
    }
  }

  private interface Use {
    void of(Map<String, WholePath> bySide) throws Exception;
  }

  @BeforeAll
  static void start() throws Exception {
    site = new Site(dir);
    site.unchecked.start();
    proxy = new ProxyProcess(site.stack, site.ours.port, dir);
    // All cases come before the first is timed: each new path has the JVMs compile the others
    // again.
    for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
      for (Case each : cases().filter(Plan::wants).toList()) {
        withPaths(
            each,
            paths -> {
              for (WholePath path : paths.values()) {
                for (int round = 0; round < ROUNDS_PER_PASS; round++) {
                  path.flood(each.messages());
                }
              }
              awaitIdle();
            });
      }
    }
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      proxy.close();
    } finally {
      site.close();
    }
  }

  static Stream<Case> cases() {
    return Stream.of(ProtectionLevel.PLAIN, ProtectionLevel.SEALED, ProtectionLevel.E2E)
        .flatMap(level -> Stream.of(new Case(level, 0), new Case(level, 1)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void deliveries(Case each) throws Exception {
    assumeTrue(Plan.wants(each));
    withPaths(each, paths -> compare(each.toString(), paths, each.messages()));
  }

  private static void withPaths(Case each, Use use) throws Exception {
    String topic = each.level().label() + "/" + ++topics;
    String other = topic + "/proxied";
    int qos = each.qos();
    try (WholePath stock =
            WholePath.ofHiveMqs(unchecked("writer"), unchecked("reader"), topic, qos);
        WholePath ours = WholePath.ofOurs(ours(topic), ours(topic), topic, qos);
        WholePath proxied = WholePath.ofHiveMqs(proxied(other), proxied(other), other, qos)) {
      Map<String, WholePath> bySide = new LinkedHashMap<>();
      bySide.put(STOCK, stock);
      bySide.put(OURS, ours);
      bySide.put(PROXIED, proxied);
      use.of(bySide);
    }
  }

  private static void compare(String name, Map<String, WholePath> paths, int messages)
      throws Exception {
    Map<String, Samples.Side> sides = new LinkedHashMap<>();
    Map<String, List<Double>> cpu = new HashMap<>();
    paths.forEach(
        (side, path) -> {
          cpu.put(side, new ArrayList<>());
          sides.put(side, () -> measure(path, messages, cpu.get(side)));
        });
    Map<String, Samples> rates = Samples.alternate(sides);
    Results.compare("client_vs_hivemq", name, "deliveries/s", rates.get(OURS), rates.get(STOCK));
    Results.compare("proxy_vs_client", name, "deliveries/s", rates.get(PROXIED), rates.get(OURS));
    for (String side : sides.keySet()) {
      Results.figure(
          "whole_path_cpu",
          name + ", " + side,
          "µs a delivery",
          new Samples(cpu.get(side).stream().skip(1).toList()));
    }
  }

  /** Also notes the processor time of the clients, the brokers, their TAs and the proxy. */
  private static double measure(WholePath path, int messages, List<Double> cpu) throws Exception {
    awaitIdle();
    double before = cpuSeconds();
    double rate = path.flood(messages);
    cpu.add(1e6 * (cpuSeconds() - before) / messages);
    return rate;
  }

  private static Stream<ProcessHandle> servers() {
    return Stream.of(
        site.ours.process().handle(), site.unchecked.process().handle(), proxy.handle());
  }

  private static void awaitIdle() throws InterruptedException {
    Machine.awaitIdle(Stream.concat(servers(), Stream.of(ProcessHandle.current())).toList());
  }

  private static double cpuSeconds() {
    return servers().mapToDouble(Machine::cpuSeconds).sum()
        + Machine.ownCpuSeconds(ProcessHandle.current());
  }

  private static PropolisClientBuilder ours(String topic) throws Exception {
    return site.add(topic).builder().broker("127.0.0.1", site.ours.port);
  }

  private static Mqtt5ClientBuilder proxied(String topic) throws Exception {
    Principal login = site.add(topic);
    return Mqtt5Client.builder()
        .serverHost("127.0.0.1")
        .serverPort(proxy.port)
        .simpleAuth()
        .username(login.name())
        .password(login.secret().getBytes(UTF_8))
        .applySimpleAuth();
  }

  private static Mqtt5ClientBuilder unchecked(String clientId) throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    try (InputStream pem = Files.newInputStream(Path.of(site.stack.get("ca_file")))) {
      roots.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    return Mqtt5Client.builder()
        .identifier(clientId)
        .serverHost("127.0.0.1")
        .serverPort(site.unchecked.port)
        .sslConfig()
        .trustManagerFactory(trust)
        .applySslConfig();
  }
}

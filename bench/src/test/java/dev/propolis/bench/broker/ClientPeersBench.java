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
import org.junit.jupiter.params.provider.CsvSource;

/**
 * From one client's call to another's handler, with default settings: HiveMQ's client through a
 * broker with TLS and no checks, our client, and HiveMQ's client through the proxy.
 */
class ClientPeersBench {
  private static final String STOCK = "HiveMQ's client";
  private static final String OURS = "our client";
  private static final String PROXIED = "through the proxy";
  private static final int WARM_UP_ROUNDS = 3;

  @TempDir static Path dir;
  private static Site site;
  private static ProxyProcess proxy;
  private static int topics;

  @BeforeAll
  static void start() throws Exception {
    site = new Site(dir);
    site.unchecked.start();
    proxy = new ProxyProcess(site.stack, site.ours.port, dir);
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      proxy.close();
    } finally {
      site.close();
    }
  }

  @ParameterizedTest
  @CsvSource({"PLAIN,0", "PLAIN,1", "SEALED,0", "SEALED,1", "E2E,0", "E2E,1"})
  void deliveries(ProtectionLevel level, int qos) throws Exception {
    String name = "%s, QoS %d, %d B".formatted(level.label(), qos, WholePath.SIZE);
    assumeTrue(Plan.wants(name));
    int messages = qos == 0 ? 12_000 : 5_000;
    String topic = level.label() + "/" + ++topics;
    String other = topic + "/proxied";
    try (WholePath stock =
            WholePath.ofHiveMqs(unchecked("writer"), unchecked("reader"), topic, qos);
        WholePath ours = WholePath.ofOurs(ours(topic), ours(topic), topic, qos);
        WholePath proxied = WholePath.ofHiveMqs(proxied(other), proxied(other), other, qos)) {
      Map<String, Samples.Side> sides = new LinkedHashMap<>();
      Map<String, List<Double>> cpu = new HashMap<>();
      for (Map.Entry<String, WholePath> side :
          List.of(Map.entry(STOCK, stock), Map.entry(OURS, ours), Map.entry(PROXIED, proxied))) {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
          side.getValue().flood(messages);
        }
        cpu.put(side.getKey(), new ArrayList<>());
        sides.put(side.getKey(), () -> measure(side.getValue(), messages, cpu.get(side.getKey())));
      }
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
  }

  /** Also notes the processor time of the clients, the brokers, their TAs and the proxy. */
  private static double measure(WholePath path, int messages, List<Double> cpu) throws Exception {
    List<ProcessHandle> servers =
        List.of(site.ours.process().handle(), site.unchecked.process().handle(), proxy.handle());
    Machine.awaitIdle(Stream.concat(servers.stream(), Stream.of(ProcessHandle.current())).toList());
    double before = cpuSeconds(servers);
    double rate = path.flood(messages);
    cpu.add(1e6 * (cpuSeconds(servers) - before) / messages);
    return rate;
  }

  private static double cpuSeconds(List<ProcessHandle> servers) {
    return servers.stream().mapToDouble(Machine::cpuSeconds).sum()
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

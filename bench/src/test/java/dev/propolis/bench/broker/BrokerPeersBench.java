package dev.propolis.bench.broker;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each protection level beside the same HiveMQ with TLS and no checks. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BrokerPeersBench {
  private static final String PEER = "HiveMQ";
  private static final Map<ProtectionLevel, String> KEYS =
      Map.of(
          ProtectionLevel.PLAIN,
          "ace_vs_tls",
          ProtectionLevel.SEALED,
          "sealed_vs_tls",
          ProtectionLevel.E2E,
          "e2e_vs_tls");
  private static final int CONNECTIONS = 200;
  private static final int CONNECTING_THREADS = 8;
  private static final int MAX_REPEATS = 10;

  @TempDir static Path dir;
  private static Site site;
  private static int topics;

  private record Case(int qos, int fanOut, int size) {
    @Override
    public String toString() {
      return "QoS %d, 1 to %d, %d B".formatted(qos, fanOut, size);
    }

    /**
     * About half a second's worth. HiveMQ deletes delivered payloads four times a second, so the
     * faster side of a short round would do that off the clock. In the first case it is a sixth of
     * the work, and the rounds are longer.
     */
    int messages() {
      return equals(new Case(0, 1, 100)) ? 3 * warmUpMessages() : warmUpMessages();
    }

    int warmUpMessages() {
      return (qos == 0 ? 24_000 : 6_000)
          / (fanOut == 1 ? 1 : 4)
          / (size <= 100 ? 1 : qos == 0 ? 4 : 2);
    }
  }

  @BeforeAll
  static void start() throws Exception {
    site = new Site(dir);
    site.unchecked.start();
    // The compilers need far longer than one round.
    for (Case each : List.of(new Case(0, 1, 100), new Case(1, 10, 100), new Case(1, 1, 4096))) {
      for (ProtectionLevel level : ProtectionLevel.values()) {
        try (Traffic ours = connect(level, each);
            Traffic peer = ours.unchecked(site, site.unchecked.port)) {
          for (int i = 0; i < 6; i++) {
            ours.flood(each.warmUpMessages());
            peer.flood(each.warmUpMessages());
          }
        }
      }
    }
  }

  @AfterAll
  static void stop() throws IOException {
    site.close();
  }

  private static Traffic connect(ProtectionLevel level, Case each) throws Exception {
    return new Traffic(
        Party.of(site, level),
        List.of(level.label() + "/" + ++topics),
        each.qos(),
        each.size(),
        each.fanOut());
  }

  private static Map<String, Samples> flood(Map<String, Traffic> sides, Case each)
      throws Exception {
    Map<String, Samples.Side> floods = new LinkedHashMap<>();
    sides.forEach(
        (name, traffic) -> floods.put(name, betweenFlushes(() -> traffic.flood(each.messages()))));
    return Samples.alternate(floods);
  }

  /**
   * Repeats a round in which either broker has flushed or compacted its payload store. Both do so
   * every few hundred megabytes, for as long as a whole case lasts, but never in the same case.
   */
  private static Samples.Side betweenFlushes(Samples.Side round) {
    return () -> {
      for (int repeats = 0; ; repeats++) {
        site.awaitIdle();
        double before = flushSeconds();
        double rate = round.measure();
        if (flushSeconds() == before || repeats == MAX_REPEATS) {
          return rate;
        }
      }
    };
  }

  private static double flushSeconds() throws IOException {
    return Machine.threadCpuSeconds(site.ours.process().handle(), "rocksdb:")
        + Machine.threadCpuSeconds(site.unchecked.process().handle(), "rocksdb:");
  }

  @Order(1)
  @ParameterizedTest
  @CsvSource({
    "0,1,100",
    "0,10,100",
    "1,1,100",
    "1,10,100",
    "0,1,4096",
    "0,10,4096",
    "1,1,4096",
    "1,10,4096"
  })
  void deliveries(int qos, int fanOut, int size) throws Exception {
    Case each = new Case(qos, fanOut, size);
    assumeTrue(Plan.wants(each));
    // In pairs, so that both brokers have compiled and stored as much when they are compared.
    for (ProtectionLevel level : ProtectionLevel.values()) {
      try (Traffic ours = connect(level, each);
          Traffic peer = ours.unchecked(site, site.unchecked.port)) {
        double ourStart = Machine.cpuSeconds(site.ours.process().handle());
        double peersStart = Machine.cpuSeconds(site.unchecked.process().handle());
        Map<String, Samples> rates = flood(Map.of("ours", ours, PEER, peer), each);
        Results.contrast(
            "broker_cpu",
            level.label() + ", " + each,
            "µs a delivery",
            microsPerDelivery(site.ours, ourStart, ours),
            microsPerDelivery(site.unchecked, peersStart, peer));
        Results.compare(
            KEYS.get(level), each.toString(), "deliveries/s", rates.get("ours"), rates.get(PEER));
      }
    }
  }

  /** Counts the broker and its TAs, over all rounds, the repeated ones and the warm-up included. */
  private static Samples microsPerDelivery(
      BrokerCopy broker, double startSeconds, Traffic traffic) {
    double spent = Machine.cpuSeconds(broker.process().handle()) - startSeconds;
    return Samples.of(1e6 * spent / traffic.delivered());
  }

  @Order(2)
  @Test
  void latencyAtHalfOfFullLoad() throws Exception {
    assumeTrue(Plan.wants("latency") && !Plan.QUICK);
    Case each = new Case(1, 1, 100);
    int port = LoopbackPorts.reserveAny();
    Path config =
        Files.writeString(
            dir.resolve("mosquitto.conf"),
            """
        user %1$s
        listener %2$d 127.0.0.1
        certfile %3$s/as/tls.pem
        keyfile %3$s/as/tls-key.pem
        allow_anonymous true
        set_tcp_nodelay true
        max_inflight_messages 0
        max_queued_messages 0
        """
                .formatted(System.getProperty("user.name"), port, site.stack.dir));
    try (Program mosquitto =
        new Program(new ProcessBuilder("/usr/sbin/mosquitto", "-c", config.toString()))) {
      mosquitto.awaitOutput(" running");
      Map<String, Traffic> sides = new LinkedHashMap<>();
      for (ProtectionLevel level : ProtectionLevel.values()) {
        sides.put(level.label(), connect(level, each));
      }
      Traffic plain = sides.get(ProtectionLevel.PLAIN.label());
      sides.put(PEER, plain.unchecked(site, site.unchecked.port));
      sides.put("Mosquitto", plain.unchecked(site, port));
      Map<String, Samples> rates = flood(sides, each);
      Map<String, Samples.Side> paced = new LinkedHashMap<>();
      Map<String, List<Double>> tails = new HashMap<>();
      sides.forEach(
          (name, traffic) ->
              paced.put(
                  name,
                  site.whenIdle(
                      () -> {
                        Samples delays =
                            traffic.pace(each.messages(), rates.get(name).median() / 2);
                        tails.computeIfAbsent(name, key -> new ArrayList<>()).add(delays.at(0.99));
                        return delays.median();
                      })));
      for (Map.Entry<String, Samples> side : Samples.alternate(paced).entrySet()) {
        String name = side.getKey();
        Results.figure("latency", name + ", full load", "messages/s", rates.get(name));
        Results.figure("latency", name + ", p50", "ms", side.getValue());
        Results.figure(
            "latency",
            name + ", p99",
            "ms",
            new Samples(tails.get(name).stream().skip(1).toList()));
        sides.get(name).close();
      }
    }
  }

  @Order(3)
  @Test
  void connections() throws Exception {
    assumeTrue(Plan.wants("connections"));
    List<Principal> principals = new ArrayList<>();
    List<Principal.Token> tokens = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      principals.add(site.add("plain/#"));
      tokens.add(principals.get(i).token());
    }
    Map<String, Samples.Side> sides = new LinkedHashMap<>();
    sides.put(
        PEER,
        () ->
            connectAll(
                site.unchecked.port,
                (raw, i) ->
                    raw.exchange(Packets.connect(principals.get(i).name(), new byte[0], null))
                        .is(Packets.CONNACK, 0)));
    sides.put(
        "ours",
        () ->
            connectAll(
                site.ours.port, (raw, i) -> raw.admitted(principals.get(i).name(), tokens.get(i))));
    for (int i = 0; i < 25; i++) {
      for (Samples.Side side : sides.values()) {
        side.measure();
      }
    }
    sides.replaceAll((name, side) -> site.whenIdle(side));
    Map<String, Samples> rates = Samples.alternate(sides);
    Results.compare(
        "connect_vs_tls",
        "full TLS handshake and challenge",
        "connections/s",
        rates.get("ours"),
        rates.get(PEER));
  }

  private interface Login {
    void perform(RawClient raw, int client) throws Exception;
  }

  private static double connectAll(int port, Login login) throws Exception {
    long start = System.nanoTime();
    Crowd.run(
        CONNECTIONS,
        CONNECTING_THREADS,
        i -> {
          try (RawClient raw = site.connectAfresh(port)) {
            login.perform(raw, i);
            return i;
          }
        });
    return 1e9 * CONNECTIONS / (System.nanoTime() - start);
  }
}

package dev.propolis.bench.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.bench.Machine;
import dev.propolis.bench.Plan;
import dev.propolis.bench.Results;
import dev.propolis.bench.Samples;
import dev.propolis.consumer.QueryConsumer;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.stream.Vitals;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.stream.StreamPosition;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One JSON event in each message, from a fleet in which each source has a connection of its own:
 * with a query, with none, and with eKuiper.
 */
class JsonPeersBench {
  private static final String PEER = "eKuiper";
  private static final int SOURCES = Integer.getInteger("propolis.bench.sources", 1000);
  private static final int MESSAGES_PER_SOURCE = (Plan.QUICK ? 30_000 : 100_000) / SOURCES;

  /** The compilers start again whenever a round's start or end takes a turn that is new to them. */
  private static final int WARM_UP_ROUNDS = 12;

  private static final int WARM_UP_MESSAGES_PER_SOURCE = 30_000 / SOURCES;
  private static final Duration TIME_OF_ALERTS = Duration.ofSeconds(Plan.QUICK ? 10 : 60);
  private static final int ALERTS_PER_SECOND = 100;
  private static final long PACE = 1000;
  private static final long MINUTE = 60_000;

  /** What the client pads such a reading to. */
  private static final int ROOM = 256;

  private static final String PER_BED =
      "SELECT SOURCE() AS bed, COUNT(*) AS n, AVG(hr) AS hr, STDDEV(hr) AS spread, LAST(spo2) AS spo2 FROM vitals WHERE probe_on GROUP BY SOURCE(), TUMBLINGWINDOW(mi, 1)";
  private static final String ALERTS =
      "SELECT SOURCE() AS bed, SENT_AT() AS sent, hr FROM vitals WHERE hr > 120";

  private final List<Bed> beds = new ArrayList<>();
  private final Map<String, List<Double>> brokerCpu = new HashMap<>();
  private TestStack stack;
  private LiveQuery query;

  private record Start(long nanos, List<ProcessHandle> servers, double cpuSeconds) {}

  /** It numbers its messages as the client does. */
  private final class Bed {
    final SealedDevice device;
    final Publisher publisher;
    final String topic;
    Bytes run;
    long sequence;
    long horizon;

    Bed(Principal principal, SSLContext tls) throws Exception {
      device = new SealedDevice(principal, "bed", new RawClient(stack.port(), tls));
      publisher = new Publisher(device.raw);
      topic = query.topicOf(principal.name());
    }

    void startRun() {
      run = Bytes.copyOf(Entropy.bytes(16));
      sequence = 0;
      horizon = 0;
    }

    byte[] event(int hr, long time) {
      return positioned(readingOf(hr), time, false);
    }

    byte[] positioned(byte[] payload, long time, boolean heartbeat) {
      StreamPosition position =
          new StreamPosition(
              query.topicOf("+"),
              run,
              ++sequence,
              horizon,
              time,
              false,
              heartbeat,
              Optional.empty());
      horizon = time + 1;
      return Packets.publish(
          2,
          topic,
          heartbeat ? Packets.userProperty(SealedMqtt.HEARTBEAT_PROPERTY, "1") : new byte[0],
          device.seal(
              topic,
              Packets.content(payload)
                  .withPositions(StreamPosition.encode(List.of(position)), heartbeat ? 0 : ROOM)));
    }
  }

  @Test
  void queryKeepsUpAndAlertsComeAtTheirPace(@TempDir Path dir) throws Exception {
    try (TestStack started = new TestStack(dir.resolve("stack"));
        LiveQuery live = new LiveQuery(started, "fleet");
        EkuiperRun peer = new EkuiperRun(started, dir.resolve("peer"), MESSAGES_PER_SOURCE)) {
      stack = started;
      query = live;
      stack.seal("sealed/#");
      SSLContext tls = PemTrust.context(stack.trust());
      for (int i = 0; i < SOURCES; i++) {
        beds.add(new Bed(query.addSource("bed" + i), tls));
      }

      Map<String, Samples.Side> sides = new LinkedHashMap<>();
      sides.put("none", () -> rateWithNoQuery(MESSAGES_PER_SOURCE));
      sides.put("query", () -> rateOfTheQuery(MESSAGES_PER_SOURCE));
      if (EkuiperRun.SERVER.isPresent()) {
        peer.start(dir.resolve("ekuiper"), SOURCES);
        sides.put(PEER, () -> rateOf(peer));
      }
      for (int i = 0; i < WARM_UP_ROUNDS; i++) {
        rateWithNoQuery(WARM_UP_MESSAGES_PER_SOURCE);
        rateOfTheQuery(WARM_UP_MESSAGES_PER_SOURCE);
      }
      brokerCpu.clear();
      Map<String, Samples> rates = Samples.alternate(sides);
      if (rates.containsKey(PEER)) {
        Results.compare(
            "json_vs_peer",
            SOURCES + " sources, " + PEER,
            "messages/s",
            rates.get("query"),
            rates.get(PEER));
      }
      Results.contrast(
          "json_query_vs_sealed",
          SOURCES + " sources",
          "messages/s",
          rates.get("query"),
          rates.get("none"));

      for (String side : sides.keySet()) {
        // The first round was the warm-up.
        Results.figure(
            "json_broker_cpu",
            side,
            "µs a message",
            new Samples(brokerCpu.get(side).stream().skip(1).toList()));
      }
      if (Plan.wants("alerts")) {
        reportAlerts(rates.get("query").median() / 2);
      }
    } finally {
      for (Bed bed : beds) {
        bed.device.close();
      }
    }
  }

  private void reportAlerts(double load) throws Exception {
    Samples delays = alertDelaysAt(load);
    String name =
        "%d sources, %.0f messages/s, a pace of %d ms, %d alerts"
            .formatted(SOURCES, load, PACE, delays.values().size());
    Results.figure("json_alert_delay_p50", name, "ms", Samples.of(delays.median()));
    Results.figure("json_alert_delay_p99", name, "ms", Samples.of(delays.at(0.99)));
  }

  private static byte[] readingOf(int hr) {
    return Collector.utf8(Vitals.reading(hr, "97.30000305175781", true));
  }

  private double rateWithNoQuery(int perSource) throws Exception {
    List<byte[]> packets = waves(perSource, bed -> bed.device.packet(1, bed.topic, readingOf(72)));
    Start start = settle(List.of(stack.process("broker_pid")));
    send(packets);
    return rateSince(start, "none", perSource);
  }

  /** The time runs until the result that counts every event has been verified. */
  private double rateOfTheQuery(int perSource) throws Exception {
    query.deploy(Vitals.sql(query.topicOf("+"), PER_BED));
    long window = System.currentTimeMillis() / MINUTE * MINUTE;
    beds.forEach(Bed::startRun);
    List<byte[]> packets =
        waves(perSource, bed -> bed.event(60 + (int) (bed.sequence % 80), window + bed.sequence));
    beds.forEach(bed -> packets.add(bed.positioned(new byte[0], window + MINUTE, true)));

    Start start = settle(List.of(stack.process("broker_pid")));
    // A subscriber verifies the log as it comes.
    FutureTask<WindowResult> verified = new FutureTask<>(() -> query.resultAt(window));
    new Thread(verified, "verifier").start();
    send(packets);
    WindowResult result = verified.get();
    double rate = rateSince(start, "query", perSource);

    assertThat(result.rows())
        .hasSize(SOURCES)
        .allMatch(row -> row.values().get(1).equals((long) perSource));
    query.close();
    return rate;
  }

  private double rateOf(EkuiperRun peer) throws Exception {
    List<byte[]> packets =
        IntStream.range(0, SOURCES * MESSAGES_PER_SOURCE)
            .mapToObj(i -> EkuiperRun.packet(i % SOURCES, readingOf(60 + i / SOURCES % 80)))
            .toList();
    Start start = settle(peer.processes());
    peer.run(packets);
    return rateSince(start, PEER, MESSAGES_PER_SOURCE);
  }

  /** From the moment at which a reading is due, until its row has been verified. */
  private Samples alertDelaysAt(double load) throws Exception {
    query.start(Vitals.sql(query.topicOf("+"), ALERTS));
    List<Double> delays = new CopyOnWriteArrayList<>();
    Collector<WindowResult> results = new Collector<>();
    Collector<ViolationException> violations = new Collector<>();
    QueryConsumer.subscribe(
        query.connect(stack.add("fleet-pager", query.output())),
        "fleet",
        result -> {
          long now = System.currentTimeMillis();
          delays.addAll(
              result.rows().stream()
                  .map(row -> (double) (now - ((Instant) row.values().get(1)).toEpochMilli()))
                  .toList());
          results.accept(result);
        },
        violations);
    results.next();
    beds.forEach(Bed::startRun);

    long alertEvery = Math.max(1, (long) (load / ALERTS_PER_SECOND));
    long messages = (long) (load * TIME_OF_ALERTS.toSeconds());
    long start = System.currentTimeMillis();
    for (long i = 0; i < messages; i++) {
      long due = start + (long) (i * 1000 / load);
      while (System.currentTimeMillis() < due) {
        Thread.sleep(1);
      }
      Bed bed = beds.get((int) (i % SOURCES));
      bed.publisher.send(bed.event(i % alertEvery == 0 ? 130 : 72, due));
    }
    long alerts = (messages + alertEvery - 1) / alertEvery;
    await().atMost(Program.PATIENCE).until(delays::size, count -> count == alerts);
    assertThat(violations.rest()).isEmpty();
    return new Samples(List.copyOf(delays));
  }

  /** Seals ahead of time, so that the devices' work does not take the broker's cores. */
  private List<byte[]> waves(int count, Function<Bed, byte[]> packet) {
    List<byte[]> packets = new ArrayList<>();
    for (int wave = 0; wave < count; wave++) {
      beds.forEach(bed -> packets.add(packet.apply(bed)));
    }
    return packets;
  }

  private void send(List<byte[]> packets) throws IOException {
    Publisher.sendAll(beds.stream().map(bed -> bed.publisher).toList(), packets);
  }

  private static Start settle(List<ProcessHandle> servers) throws InterruptedException {
    Machine.awaitIdle(
        Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
            .toList());
    return new Start(System.nanoTime(), servers, cpuSecondsOf(servers));
  }

  private static double cpuSecondsOf(List<ProcessHandle> servers) {
    return servers.stream().mapToDouble(Machine::cpuSeconds).sum();
  }

  /** Also notes the time that the broker and its TAs, or eKuiper, have spent. */
  private double rateSince(Start start, String side, int perSource) {
    int messages = SOURCES * perSource;
    double rate = 1e9 * messages / (System.nanoTime() - start.nanos());
    double spent = cpuSecondsOf(start.servers()) - start.cpuSeconds();
    brokerCpu.computeIfAbsent(side, first -> new ArrayList<>()).add(1e6 * spent / messages);
    return rate;
  }
}

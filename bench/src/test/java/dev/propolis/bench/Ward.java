package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** MQT-TZ's hospital workload: each patient sends a second of one-lead ECG, sealed. */
final class Ward {
  private static final double SAMPLES_PER_SECOND = 321.25;
  private static final int PATIENTS_PER_STATION = 1000;
  private static final int WARM_UP_SECONDS = 60;
  private static final int MEASURED_SECONDS = 60;
  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  private final TestStack stack;
  private final int patients;
  private final Qos qos;
  private final int stations;
  private final int[] nextSecond;
  private final Queue<Duration> delays = new ConcurrentLinkedQueue<>();
  private final Queue<Object> faults = new ConcurrentLinkedQueue<>();
  private final AtomicInteger received = new AtomicInteger();
  private volatile long start;
  private int sent;

  Ward(TestStack stack, int patients, Qos qos) {
    this.qos = qos;
    this.stack = stack;
    this.patients = patients;
    stations = (patients + PATIENTS_PER_STATION - 1) / PATIENTS_PER_STATION;
    nextSecond = IntStream.range(0, patients).map(this::firstSecondOf).toArray();
  }

  /**
   * Fails unless every message arrives whole and in order. Returns the delays and the broker's CPU.
   */
  String run() throws Exception {
    stack.seal("ward/#");
    List<PropolisClient> nurses = new ArrayList<>();
    try (Fleet fleet = new Fleet(stack, stack.port(), patients, stations)) {
      for (int station = 0; station < stations; station++) {
        String filter = "ward/" + station + "/+";
        nurses.add(
            Principal.connect(stack.add("nurse" + station, filter).builder().onEvent(faults::add)));
        nurses.get(station).subscribe(filter, qos, this::onMessage);
      }
      start = System.nanoTime();
      sendSeconds(fleet, 0, WARM_UP_SECONDS);
      Duration cpuBefore = brokerCpu();
      long measuredFrom = System.nanoTime();
      sendSeconds(fleet, WARM_UP_SECONDS, WARM_UP_SECONDS + MEASURED_SECONDS);
      double cores =
          (double) brokerCpu().minus(cpuBefore).toNanos() / (System.nanoTime() - measuredFrom);

      await()
          .atMost(Duration.ofSeconds(30))
          .untilAtomic(received, count -> assertThat(count).isEqualTo(sent));
      assertThat(faults).isEmpty();
      return String.format(
          Locale.ROOT,
          "none lost; delay %s; broker and TEE use %.0f%% of one core",
          Results.spread(List.copyOf(delays)),
          100 * cores);
    } finally {
      nurses.forEach(PropolisClient::close);
    }
  }

  private void sendSeconds(Fleet fleet, int from, int until) throws IOException {
    for (int second = from; second < until; second++) {
      for (int patient = 0; patient < patients; patient++) {
        if (second < firstSecondOf(patient)) {
          continue;
        }
        sent++;
        LockSupport.parkNanos(dueAt(patient, second) - System.nanoTime());
        SealedDevice device = fleet.devices.get(patient);
        if (second > firstSecondOf(patient) && qos == Qos.AT_LEAST_ONCE) {
          device.raw.read().is(Packets.PUBACK, 0);
        }
        device.raw.send(
            device.packet(
                qos == Qos.AT_LEAST_ONCE ? 1 : 0,
                fleet.topicOf(patient),
                samples(patient, second)));
      }
    }
  }

  /** Patients join one by one, while the JVMs are still compiling. */
  private int firstSecondOf(int patient) {
    return patient % (WARM_UP_SECONDS - 10);
  }

  /** A delay counts from here, so a sender that falls behind cannot hide one. */
  private long dueAt(int patient, int second) {
    return start + second * SECOND + patient * SECOND / patients;
  }

  private static byte[] samples(int patient, int second) {
    int count = (int) ((second + 1) * SAMPLES_PER_SECOND) - (int) (second * SAMPLES_PER_SECOND);
    byte[] samples = new byte[count * Short.BYTES];
    new SplittableRandom((long) patient << 32 | second).nextBytes(samples);
    return samples;
  }

  private void onMessage(ReceivedMessage message) {
    int patient = Integer.parseInt(message.origin().orElseThrow().substring("bed".length()));
    int second = nextSecond[patient]++;
    if (!Arrays.equals(message.payload(), samples(patient, second))) {
      faults.add("second " + second + " of patient " + patient + " is wrong");
    }
    if (second >= WARM_UP_SECONDS) {
      delays.add(Duration.ofNanos(System.nanoTime() - dueAt(patient, second)));
    }
    received.incrementAndGet();
  }

  /** With QEMU, this is the whole emulator's. */
  private Duration brokerCpu() {
    ProcessHandle broker = stack.process("broker_pid");
    return Stream.concat(Stream.of(broker), broker.descendants())
        .flatMap(process -> process.info().totalCpuDuration().stream())
        .reduce(Duration.ZERO, Duration::plus);
  }
}

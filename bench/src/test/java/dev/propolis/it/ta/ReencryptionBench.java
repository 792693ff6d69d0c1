package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.bench.Results;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * MQT-TZ's Figure 2: what re-encrypting one message costs, by step and size. A TA has no fine
 * clock, so each step is the difference between two batches that stop before and after it. This is
 * in the contract suite's package for its fixtures, and runs in the guest as they do.
 */
public final class ReencryptionBench {
  private static final String TOPIC = "ward/3/ecg";
  private static final String ROW = "| ";
  private static final int ROUNDS = 15;

  private record Step(RelayOperation operation, RelayStatus status) {}

  @Test
  void onTheSimulator() throws Exception {
    Results.add("re-encryption in microseconds (simulator):\n" + measure(Backend.SIMULATOR));
  }

  @Test
  void onOptee(@TempDir Path folder) throws Exception {
    Guest.Outcome outcome = Guest.run(folder, ReencryptionBench.class);
    assertThat(outcome.exitStatus()).as("see %s", outcome.log()).isZero();
    Results.add(
        "re-encryption in microseconds (OP-TEE in QEMU):\n"
            + Files.readString(outcome.log())
                .lines()
                .filter(line -> line.startsWith(ROW))
                .collect(Collectors.joining("\n")));
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println(measure(Backend.OPTEE));
  }

  private static String measure(Backend backend) throws Exception {
    try (Tee tee = new Tee(backend)) {
      Relay relay = Relay.start(tee, Authority.create());
      Client bed = relay.admit(relay.applicant("bed").publishing("ward/#"));
      Client nurse = relay.admit(relay.applicant("nurse").subscribing("ward/#"));
      int slowCount = backend == Backend.OPTEE ? 2 : 64;
      Step absent = new Step(RelayOperation.forget(Bytes.copyOf(new byte[16])), RelayStatus.OK);
      double[] keys =
          medians(
              relay,
              slowCount,
              absent,
              new Step(RelayOperation.save(0, nurse.hello()), RelayStatus.OK),
              new Step(RelayOperation.load(0, nurse.keyId()), RelayStatus.OK),
              new Step(RelayOperation.hello(nurse.hello()), RelayStatus.OK));

      StringBuilder table =
          new StringBuilder(
              "| payload | copy and cached key | decrypt | encrypt | total from cache | key from storage | key from hello | key to storage |");
      for (int size : new int[] {100, 1024, 4096, 20_480, 262_144}) {
        byte[] stored =
            relay.ok(
                RelayOperation.in(
                    TOPIC, bed.seal(TOPIC, bed.provenance(Authority.NOW), new byte[2 + size])));
        // The relay looks the key up, decrypts, checks the grant and encrypts, in that order.
        double[] until =
            medians(
                relay,
                Math.min(RelayBatch.MAX_OPERATIONS, RelayBatch.MAX_SIZE / (stored.length + 100)),
                new Step(
                    RelayOperation.out(Bytes.copyOf(new byte[16]), TOPIC, stored),
                    RelayStatus.UNKNOWN_KEY),
                new Step(
                    RelayOperation.out(bed.keyId(), TOPIC, stored), RelayStatus.NOT_AUTHORIZED),
                new Step(RelayOperation.out(nurse.keyId(), TOPIC, stored), RelayStatus.OK));
        table.append(
            String.format(
                Locale.ROOT,
                "%n| %d | %.1f | %.1f | %.1f | %.1f | %.0f | %.0f | %.0f |",
                size,
                until[0],
                until[1] - until[0],
                until[2] - until[1],
                until[2],
                keys[2] - keys[0],
                keys[3] - keys[0],
                keys[1] - keys[0]));
      }
      return table.toString();
    }
  }

  /**
   * Returns each step's median in microseconds, from batches of {@code count} in alternating
   * rounds.
   */
  private static double[] medians(Relay relay, int count, Step... steps) throws Exception {
    double[][] micros = new double[steps.length][ROUNDS];
    // The first rounds warm up, and are overwritten.
    for (int round = -ROUNDS / 3; round < ROUNDS; round++) {
      for (int i = 0; i < steps.length; i++) {
        byte[] request = Requests.toRelay(Collections.nCopies(count, steps[i].operation()));
        long start = System.nanoTime();
        byte[] response = relay.session.invoke(RelayBatch.COMMAND, request);
        micros[i][Math.max(0, round)] = (System.nanoTime() - start) / 1e3 / count;
        assertThat(RelayBatch.parseResponse(response, count))
            .extracting(RelayAnswer::status)
            .containsOnly(steps[i].status());
      }
    }
    return Arrays.stream(micros)
        .mapToDouble(samples -> Arrays.stream(samples).sorted().toArray()[ROUNDS / 2])
        .toArray();
  }
}

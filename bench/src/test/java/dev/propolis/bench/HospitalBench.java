package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HospitalBench {
  @ParameterizedTest
  @CsvSource({"5000, AT_MOST_ONCE", "5000, AT_LEAST_ONCE"})
  void onTheSimulator(int patients, Qos qos, @TempDir Path dir) throws Exception {
    assumeTrue(Plan.wants(qos));
    try (TestStack stack = new TestStack(dir)) {
      Results.add(
          "hospital, "
              + patients
              + " patients, "
              + qos
              + " (simulator): "
              + new Ward(stack, patients, qos).run());
    }
  }

  @Test
  void onOpteeAndAfterItsReboot(@TempDir Path dir) throws Exception {
    assumeTrue(Plan.wants("OP-TEE"));
    Principal nurse;
    try (TestStack stack = new TestStack(dir, "--tee", "qemu")) {
      Results.add(
          "hospital, 50 patients, AT_LEAST_ONCE (OP-TEE in QEMU): "
              + new Ward(stack, 50, Qos.AT_LEAST_ONCE).run());
      nurse = stack.add("night-nurse", "ward/plan");
      try (PropolisClient client = nurse.connect()) {
        client.publish(
            Message.builder("ward/plan").payload(Collector.utf8("kept")).retain(true).build());
      }
    }

    try (TestStack rebooted = new TestStack(dir, "--tee", "qemu");
        PropolisClient client = new Principal(rebooted, nurse.name()).connect()) {
      assertThat(Collector.text(Collector.subscribe(client, "ward/plan").next())).isEqualTo("kept");
      Results.add("reboot (OP-TEE in QEMU): the broker's retained sealed message opens");
    }
  }
}

package dev.propolis.it.sealed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.stream.TopKThroughBroker;
import dev.propolis.it.stream.VitalsThroughProxies;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@Tag("qemu")
@EnabledIfSystemProperty(
    named = "optee.sdk",
    matches = ".+",
    disabledReason = "needs -Doptee.sdk=\"$(docker/qemu/sdk)\"")
class HostileBrokerOnOpteeIT extends HostileBrokerChecks {
  @BeforeAll
  void bootTheGuest(@TempDir Path dir) throws Exception {
    stack = new TestStack(dir, "--tee", "qemu");
    stack.seal("sealed/#");
    addClients();
  }

  /** It is here because a guest with a broker takes a minute to boot. */
  @Test
  void queryRunsThroughTheBroker() throws Exception {
    TopKThroughBroker.check(stack);
  }

  /** The broker's heap is in the guest, where no test can search it. */
  @Test
  void jsonGoesFromPahoThroughAQueryToPaho(@TempDir Path dir) throws Exception {
    VitalsThroughProxies.check(stack, dir, reading -> {});
  }

  @AfterAll
  void stop() throws IOException {
    try (TestStack running = stack) {
      assertThat(running.brokerLog()).contains("relay on OP-TEE");
      removeClients();
    }
  }
}

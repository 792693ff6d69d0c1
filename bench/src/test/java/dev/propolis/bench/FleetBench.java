package dev.propolis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SealedDevice;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Far more clients than cached keys, so that nearly every message brings its key back. */
class FleetBench {
  private static final int CLIENTS = 10_000;
  private static final int ROUNDS = 10;

  @Test
  void tenThousandClientsThroughOneInstance(@TempDir Path dir) throws Exception {
    try (TestStack stack = new TestStack(dir.resolve("stack"));
        BrokerCopy broker =
            new BrokerCopy(stack, dir.resolve("copy"))
                .configure("</tee>", "<instances>1</instances></tee>")
                .start()) {
      stack.seal("ward/#");
      try (Fleet fleet = new Fleet(stack, broker.port, CLIENTS, 1);
          PropolisClient nurse =
              Principal.connect(
                  stack.add("nurse", "ward/#").builder().broker("127.0.0.1", broker.port))) {
        Collector<ReceivedMessage> messages = Collector.subscribe(nurse, "ward/#");
        List<Duration> rounds = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
          long start = System.nanoTime();
          for (int i = 0; i < CLIENTS; i++) {
            fleet
                .devices
                .get(i)
                .raw
                .send(fleet.devices.get(i).packet(1, fleet.topicOf(i), Collector.utf8(round)));
          }
          Set<String> origins = new HashSet<>();
          for (SealedDevice device : fleet.devices) {
            device.raw.read().is(Packets.PUBACK, 0);
            ReceivedMessage message = messages.next();
            assertThat(Collector.text(message)).isEqualTo(String.valueOf(round));
            origins.add(message.origin().orElseThrow());
          }
          assertThat(origins).hasSize(CLIENTS);
          rounds.add(Duration.ofNanos(System.nanoTime() - start));
        }
        assertThat(broker.process().output().contains("lost an instance")).isFalse();
        Results.add(
            "one message from each of "
                + CLIENTS
                + " clients through one relay instance (simulator): "
                + Results.spread(rounds));
      }
    }
  }
}

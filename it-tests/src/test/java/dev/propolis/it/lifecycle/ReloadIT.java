package dev.propolis.it.lifecycle;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.BrokerCopy;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Packets;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.RawClient;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedStack.class)
class ReloadIT {
  @Test
  void extensionStopsAndStartsFiveTimesInOneJvm(TestStack stack, @TempDir Path home)
      throws Exception {
    Principal user = stack.add("reloaded", "sealed/reloaded");
    try (BrokerCopy broker = new BrokerCopy(stack, home).start(ReloadingBroker.class)) {
      Program process = broker.process();
      for (int round = 1; round <= 5; round++) {
        try (RawClient connected = broker.raw().admitted("reloaded", user.token())) {
          command(process, '-', 2 * round - 1);
          connected.read().is(Packets.DISCONNECT, 0x8B);
        }
        await("the simulator's processes end")
            .atMost(Program.PATIENCE)
            .until(() -> process.handle().descendants().findAny().isEmpty());
        try (RawClient meanwhile = broker.raw()) {
          meanwhile.connect("reloaded", user.token(), new byte[0], null).is(Packets.CONNACK, 0x88);
        }

        command(process, '+', 2 * round);
        try (PropolisClient client =
            Principal.connect(user.builder().broker("127.0.0.1", broker.port))) {
          Collector<ReceivedMessage> messages = Collector.subscribe(client, "sealed/reloaded");
          client.publish("sealed/reloaded", utf8(round));
          assertThat(text(messages.next())).isEqualTo(String.valueOf(round));
        }
      }

      assertThat(threadsAfter(process, 9)).isEqualTo("[]");
      assertThat(threadsAfter(process, 10)).contains("propolis-feed");
      assertThat(process.output()).doesNotContain("NoClassDefFoundError");
    }
  }

  private static void command(Program broker, char command, int step) throws IOException {
    broker.stdin().write(command);
    broker.stdin().flush();
    broker.awaitOutput("step " + step + " leaves");
  }

  private static String threadsAfter(Program broker, int step) throws IOException {
    return broker
        .output()
        .split("step " + step + " leaves ", 2)[1]
        .lines()
        .findFirst()
        .orElseThrow();
  }
}

package dev.propolis.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.client.ShortTokenStack;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A stock client never notices that the proxy renews its token. */
@ExtendWith(ShortTokenStack.class)
class ProxyWithShortTokens {
  private static final List<String> LEVELS = List.of("plain", "sealed", "e2e");
  private static final int LIFETIMES = 5;

  @Test
  void pahoStaysConnectedOverFiveTokenLifetimesWithNoWillAndNothingLost(
      TestStack stack, @TempDir Path dir) throws Exception {
    stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
    try (StockProgram paho = StockProgram.paho();
        ProxyProcess proxy = new ProxyProcess(stack, stack.port(), dir)) {
      // Clean sessions, so that no reconnection could make up for a loss.
      StockClient nurse =
          paho.client(stack.add("long-nurse", "+/long/#"), proxy.port)
              .will("plain/long/nurse", "offline", false)
              .connect()
              .subscribe("+/long/#", 2);
      StockClient bed =
          paho.client(stack.add("long-bed", "+/long/#"), proxy.port)
              .mqtt5(false)
              .will("sealed/long/bed", "offline", false)
              .connect()
              .subscribe("+/long/nurse", 1);

      long end = System.nanoTime() + ShortTokenStack.LIFETIME.multipliedBy(LIFETIMES).toNanos();
      for (int round = 0; System.nanoTime() - end < 0; round++) {
        List<String> sent = new ArrayList<>();
        for (String level : LEVELS) {
          String topic = level + "/long/hr";
          assertThat(bed.publish(topic, String.valueOf(round), round % 3))
              .as("after %s", bed.history)
              .succeedsWithin(Program.PATIENCE);
          sent.add(topic + " " + round);
        }
        List<String> arrived = new ArrayList<>();
        while (arrived.size() < sent.size()) {
          StockClient.Arrival message = nurse.arrivals.next();
          arrived.add(message.topic() + " " + message.payload());
        }
        assertThat(arrived).as(proxy.log()).containsExactlyInAnyOrderElementsOf(sent);
        Thread.sleep(100);
      }
      assertThat(List.of(nurse, bed))
          .allSatisfy(
              device -> {
                assertThat(device.history).containsExactly("connected Success");
                assertThat(device.arrivals.rest()).isEmpty();
              });

      // The Will has outlived the token of its CONNECT.
      bed.breakConnection();
      assertThat(nurse.arrivals.next().topic()).isEqualTo("sealed/long/bed");
    }
  }
}

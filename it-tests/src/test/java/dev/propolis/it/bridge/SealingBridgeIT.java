package dev.propolis.it.bridge;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Mosquitto's own tools stand for the stock devices, and Mosquitto for their broker. */
@ExtendWith(SharedStack.class)
class SealingBridgeIT {
  @TempDir static Path home;
  private static int port;
  private static Program mosquitto;

  @BeforeAll
  static void start() throws IOException {
    port = LoopbackPorts.reserveAny();
    Path config =
        Files.writeString(
            home.resolve("mosquitto.conf"),
            "user %s\nlistener %d 127.0.0.1\nallow_anonymous true\n"
                .formatted(System.getProperty("user.name"), port));
    mosquitto =
        new Program(new ProcessBuilder("/usr/sbin/mosquitto", "-c", config.toString()))
            .awaitOutput(" running");
  }

  @AfterAll
  static void stop() throws IOException {
    mosquitto.close();
  }

  private static Program.Result device(String tool, String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(tool, "-h", "127.0.0.1", "-p", "" + port, "-q", "1"));
    command.addAll(List.of(arguments));
    try (Program program = new Program(new ProcessBuilder(command))) {
      return program.finish(Program.PATIENCE).succeeded();
    }
  }

  private static Program bridge(Principal gateway, String... filters) throws IOException {
    return new Program(
        Program.launcher(
            Stream.concat(
                    Stream.of(
                        "bridge",
                        "seal",
                        "--config",
                        gateway.config(),
                        "--name",
                        gateway.name(),
                        "--local",
                        "mqtt://127.0.0.1:" + port),
                    Stream.of(filters))
                .toArray()));
  }

  @Test
  void stockDevicesExchangeSealedMessagesAcrossAKill(TestStack stack) throws Exception {
    Principal gateway = stack.add("sb-gateway", "sealed/sb/#", "sb/set");
    String[] filters = {"--out", "sealed/sb/+/rate", "--in", "sealed/sb/+/set", "--in", "sb/set"};
    try (PropolisClient nurse = stack.add("sb-nurse", "sealed/sb/#", "sb/set").connect()) {
      Collector<ReceivedMessage> rates = Collector.subscribe(nurse, "sealed/sb/+/rate");
      device("mosquitto_sub", "-c", "-i", "pump", "-t", "sealed/sb/pump/set", "-t", "sb/set", "-E");
      nurse.publish(
          Message.builder("sealed/sb/pump/set").payload(utf8("an old bolus")).retain(true).build());
      try (Program bridge = bridge(gateway, filters).awaitOutput("bridging")) {
        nurse.publish("sb/set", utf8("the broker could have made this up"));
        bridge
            .awaitOutput("retained copies on sealed/sb/pump/set are not passed on")
            .awaitOutput("messages on sb/set are not passed on");
        Path large = Files.write(home.resolve("large"), new byte[300_000]);
        device("mosquitto_pub", "-t", "sealed/sb/pump/rate", "-f", large.toString());
        assertThat(rates.next().message().payloadSize()).isEqualTo(300_000);
        device(
            "mosquitto_pub",
            "-t",
            "sealed/sb/pump/rate",
            "-m",
            "oversized",
            "-V",
            "5",
            "-D",
            "publish",
            "user-property",
            "note",
            "x".repeat(20_000));
        device("mosquitto_pub", "-t", "sealed/sb/pump/rate", "-m", "12 ml/h", "-V", "311");

        ReceivedMessage first = rates.next();
        assertThat(text(first)).isEqualTo("12 ml/h");
        assertThat(first.protection()).isEqualTo(ProtectionLevel.SEALED);
        assertThat(first.origin()).contains("sb-gateway");
        bridge.awaitOutput("dropped a message on sealed/sb/pump/rate").handle().destroyForcibly();
      }
      device("mosquitto_pub", "-t", "sealed/sb/pump/rate", "-m", "13 ml/h");
      nurse.publish("sealed/sb/pump/set", utf8("stop"));

      try (Program bridge = bridge(gateway, filters)) {
        rates.next(message -> text(message).equals("13 ml/h"));
        assertThat(
                device("mosquitto_sub", "-c", "-i", "pump", "-t", "sealed/sb/pump/set", "-C", "1")
                    .stdout())
            .isEqualTo("stop\n");
        assertThat(bridge.output()).doesNotContain("ml/h");
      }
    }
  }

  @Test
  void aMessageForAPlainTopicWaitsUntilThatIsSealed(TestStack stack) throws Exception {
    Principal gateway = stack.add("sb-early", "sb-early/#");
    Principal reader = stack.add("sb-reader", "sb-early/#");
    try (Program bridge = bridge(gateway, "--out", "sb-early/#").awaitOutput("bridging")) {
      device("mosquitto_pub", "-t", "sb-early/a", "-m", "private");
      bridge.finish(Program.PATIENCE).failedWith("stays with the local broker", "is not sealed");
    }
    stack.seal("sb-early/#");
    stack.awaitFeed();

    try (PropolisClient client = reader.connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sb-early/#");
      try (Program bridge = bridge(gateway, "--out", "sb-early/#")) {
        bridge.awaitOutput("bridging");
        assertThat(text(messages.next())).isEqualTo("private");
      }
    }
  }

  @Test
  void e2eTopicsTakeEveryMessageAndARetainedOneAsAnOrdinaryOne(TestStack stack) throws Exception {
    stack.api("PUT", "/protections", "filter", "sb-e2e/#", "level", "e2e");
    Principal gateway = stack.add("sb-e2e-gateway", "sb-e2e/#");
    stack.awaitFeed();
    device("mosquitto_pub", "-t", "sb-e2e/a", "-r", "-m", "from before");
    try (PropolisClient client = stack.add("sb-e2e-reader", "sb-e2e/#").connect()) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "sb-e2e/#");
      try (Program bridge = bridge(gateway, "--out", "sb-e2e/#").awaitOutput("bridging")) {
        device("mosquitto_pub", "-t", "sb-e2e/a", "-r", "-m", "retained");
        device("mosquitto_pub", "-t", "sb-e2e/a", "-m", "ordinary");

        for (String expected : List.of("from before", "retained", "ordinary")) {
          ReceivedMessage message = messages.next();
          assertThat(text(message)).isEqualTo(expected);
          assertThat(message.protection()).isEqualTo(ProtectionLevel.E2E);
        }
        bridge.awaitOutput("passed on without the retain flag");
      }
    }
  }
}

package dev.propolis.it.lifecycle;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartIT {
  @TempDir Path dir;

  /** The second runs on Java 25, where that is installed. */
  @Test
  void secondUpKeepsPortsAndDataAndClientsComeBackByThemselves() throws Exception {
    Collector<ClientEvent> events = new Collector<>();
    try (TestStack first = new TestStack(dir)) {
      first.seal("sealed/#");
      Principal user = first.add("user", "sealed/#");
      Program.propolis("up", "--dir", dir).failedWith("already running");
      try (PropolisClient client = Principal.connect(user.builder().onEvent(events))) {
        Collector<ReceivedMessage> live = Collector.subscribe(client, "sealed/live");
        client.publish(Message.builder("sealed/kept").payload(utf8("kept")).retain(true).build());
        // The launcher can leave a finished child of its shell behind, which has no command.
        List<ProcessHandle> processes =
            first
                .process("broker_pid")
                .parent()
                .orElseThrow()
                .descendants()
                .filter(process -> process.info().command().isPresent())
                .toList();
        assertThat(first.terminate().succeeded().stdout()).isEqualTo("ready\n");
        assertThat(processes).hasSizeGreaterThan(2).noneMatch(ProcessHandle::isAlive);
        assertThat(events.next().kind()).isEqualTo(ClientEvent.Kind.CONNECTION_LOST);
        CompletableFuture<Void> waiting =
            client.async().publish(Message.builder("sealed/live").payload(utf8("waited")).build());

        Path jdk = Program.findJdk25().orElse(Path.of(System.getProperty("java.home")));
        try (TestStack second = new TestStack(dir, Map.of("JAVA_HOME", jdk.toString()))) {
          assertThat(second.process("broker_pid").info().command())
              .contains(jdk.toRealPath().resolve("bin/java").toString());
          assertThat(List.of(second.get("as_url"), second.port()))
              .containsExactly(first.get("as_url"), first.port());
          assertThat(second.brokerLog())
              .as("the stream TA keeps its enrolled key")
              .containsOnlyOnce(
                  "stream TA has the public key "
                      + second.api("GET", "/brokers/broker").get("stream_key"));
          assertThat(waiting).succeedsWithin(Program.PATIENCE);
          assertThat(text(Collector.subscribe(client, "sealed/kept").next())).isEqualTo("kept");
          client.publish("sealed/live", utf8("again"));
          assertThat(live.next(message -> text(message).equals("again")).origin()).contains("user");
        }
      }
    }
  }
}

package dev.propolis.it.e2e;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Program;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debian's Mosquitto as it comes, with no authorization server and no extension. */
class ThroughMosquittoIT extends ExchangeChecks {
  private static final Path MOSQUITTO = Path.of("/usr/sbin/mosquitto");

  @TempDir static Path home;
  private static Pki pki;
  private static Program mosquitto;
  private static int port;

  @BeforeAll
  static void start() throws Exception {
    assumeTrue(
        Files.isExecutable(MOSQUITTO), "Mosquitto is not installed; scripts/test installs it");
    pki = new Pki(home);
    Pki.Member server = pki.issue("broker");
    port = LoopbackPorts.reserveAny();
    Stream<String> manual =
        Files.readAllLines(Program.ROOT.resolve("docs/clients-and-queries/e2e.md")).stream()
            .map(String::strip)
            .filter(line -> line.startsWith("pattern "));
    Stream<String> own =
        Stream.of("exchange/#", "$share/desks/#", "ward/#", "weather")
            .map(filter -> "pattern readwrite " + filter);
    Files.write(home.resolve("acl"), Stream.concat(manual, own).toList());
    // Whoever shows no certificate stays out, so this also shows that the client presents its own.
    Path config =
        Files.writeString(
            home.resolve("mosquitto.conf"),
            """
        user %s
        listener %d 127.0.0.1
        cafile %s
        certfile %s
        keyfile %s
        require_certificate true
        use_identity_as_username true
        set_tcp_nodelay true
            acl_file %s
        """
                .formatted(
                    System.getProperty("user.name"),
                    port,
                    pki.caFile,
                    server.certificate(),
                    server.key(),
                    home.resolve("acl")));
    mosquitto =
        new Program(new ProcessBuilder(MOSQUITTO.toString(), "-c", config.toString()))
            .awaitOutput(" running");
  }

  @AfterAll
  static void stop() throws IOException {
    if (mosquitto != null) {
      mosquitto.close();
    }
  }

  @Override
  PropolisClientBuilder member(String name) throws Exception {
    return pki.client(name, "exchange/#").broker("127.0.0.1", port).caFile(pki.caFile);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ed25519", "RSA"})
  void otherKindsOfKeyAndSubjectWork(String algorithm) throws Exception {
    Pki.Member member = pki.issue("Ward 3 " + algorithm, algorithm, Instant.now());
    PropolisClient client = connect(member().certificate(member.certificate(), member.key()));
    Collector<ReceivedMessage> messages = Collector.subscribe(client, tree);
    client.publish(tree, utf8("to myself"));
    assertThat(messages.next().origin().orElseThrow()).startsWith("x509-");
  }

  @Test
  void wideSubscriptionSeesPlainTopicsAndNoHandshake() throws Exception {
    Collector<ReceivedMessage> messages = Collector.subscribe(connect(member()), "#");
    PropolisClient writer = connect(member());
    writer.publish(tree, utf8("secret"));
    writer.publish("weather", utf8("rain"));
    assertThat(
            Stream.of(messages.next(), messages.next())
                .map(message -> message.protection() + " " + text(message)))
        .containsExactly("E2E secret", "PLAIN rain");
  }

  @Test
  void commandLineNeedsOnlyItsFile() throws Exception {
    Path desk =
        pki.properties(
            "desk",
            port,
            pki.caFile,
            "e2e.unsigned-topics=ward/#, lab/#",
            "e2e.publishers=bed1, bed2");
    Path bed =
        pki.properties(
            "bed1", port, pki.caFile, "e2e.unsigned-topics=ward/#", "e2e.subscribers=desk");
    try (Program sub =
        new Program(Program.launcher("sub", "--config", desk, "-t", "ward/#", "-v", "-C", 1))) {
      sub.awaitOutput("subscribed");
      Program.propolis("pub", "--config", bed, "-t", "ward/bed1", "-m", "72 bpm").succeeded();
      assertThat(sub.finish(Program.PATIENCE).succeeded().stdout()).isEqualTo("ward/bed1 72 bpm\n");
    }
    Command.run("pub", "--config", bed, "-t", "ward/bed1", "-m", "72 bpm", "-r")
        .failedWith("retained", "sealed");
  }

  @Test
  void settingsThatWouldLeaveTopicsPlainAreRefused() throws Exception {
    Map<String, String> causes =
        Map.of(
            "e2e.subscribers=*", "e2e.topics is missing",
            "e2e.topics=a/#", "must name a peer",
            "e2e.subscribers=*\ne2e.topics=a/b c/d", "commas",
            "e2e.subscribers=*\ne2e.topics=a/b;c/d", "commas",
            "e2e.subscribers=*\ne2e.topics=$share/g/a", "$share",
            "e2e.subscribers=*\ne2e.topic=a", "unknown setting e2e.topic",
            "e2e.subscribers=*\ne2e.topics=a\nas.url=https://127.0.0.1",
                "as.url is for an authorization server");
    for (Map.Entry<String, String> each : causes.entrySet()) {
      Path file = pki.properties("wrong", port, pki.caFile, each.getKey());
      assertThatThrownBy(() -> PropolisClient.builder(file).build())
          .hasMessageContaining(each.getValue());
    }
    assertThatThrownBy(
            () ->
                PropolisClient.builder()
                    .broker("127.0.0.1", port)
                    .authorizationServer("https://127.0.0.1")
                    .credentials("a", "b")
                    .protect("a")
                    .build())
        .hasMessageContaining("either");
    assertThatThrownBy(
            () ->
                PropolisClient.builder()
                    .certificate(pki.issue("one").certificate(), pki.issue("two").key()))
        .hasMessageContaining("not that of the first certificate");
  }
}

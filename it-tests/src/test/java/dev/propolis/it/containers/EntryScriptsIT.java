package dev.propolis.it.containers;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static dev.propolis.it.support.Program.propolis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the images' entry scripts without a container, on what {@code propolis init} writes. */
class EntryScriptsIT {
  @TempDir Path temp;
  private Path site;
  private Map<String, String> environment;

  @BeforeEach
  void chooseFolders() throws IOException {
    site = temp.resolve("a site");
    environment =
        Map.of(
            "PROPOLIS_DIST", Program.ROOT.resolve("cli/target/dist").toString(),
            "PROPOLIS_AS_FOLDER", site.resolve("as").toString(),
            "PROPOLIS_BROKER_FOLDER", site.resolve("brokers/edge/hivemq").toString(),
            "PROPOLIS_BROKER_HOME", temp.resolve("a volume/home").toString(),
            "MANAGEMENT_SERVER_PORT", String.valueOf(LoopbackPorts.reserveAny()),
            "JDK_JAVA_OPTIONS", Program.QUICK_START);
  }

  @Test
  void bothServersRunOnTheFilesOfInitThroughChangesOfTheirCertificates() throws Exception {
    run("as").failedWith("cannot read", "application.properties", "propolis init server");
    run("broker").failedWith("cannot read", "propolis-listener.xml", "propolis init broker");
    assertThat(run("as", "health").status()).isOne();
    run("broker", "health").failedWith("the extension is not ready");

    int serverPort = LoopbackPorts.reserveAny();
    int brokerPort = LoopbackPorts.reserveAny();
    init("server", "--url", "https://127.0.0.1:" + serverPort);
    try (Program server = start("as")) {
      server.awaitOutput("Started AuthorizationServer");
      // Some CAs hand out their certificate and key in one file.
      Files.writeString(
          site.resolve("ca.pem"),
          Files.readString(site.resolve("as/tls-key.pem")),
          StandardOpenOption.APPEND);
      init(
          "broker",
          "--audience=edge",
          "--host=127.0.0.1",
          "--port=" + brokerPort,
          "--tee=none",
          "--same-machine");
      assertThat(site.resolve("brokers/edge/hivemq/extensions/propolis/conf/ca.pem"))
          .content()
          .contains("CERTIFICATE")
          .doesNotContain("PRIVATE KEY");
      await().atMost(Program.PATIENCE).untilAsserted(() -> run("as", "health").succeeded());
      propolis("admin", "--dir", site, "client", "add", "bed", "--pub", "a", "--sub", "a")
          .succeeded();

      try (Program broker = start("broker")) {
        broker.awaitOutput("Started HiveMQ in").awaitOutput("Propolis is ready");
        run("broker", "health").succeeded();
        exchangeAMessage();
        new CertificateChanges(site, temp.resolve("devices"), serverPort, brokerPort, broker).run();

        // A kill leaves the extension's mark of readiness behind.
        broker.handle().destroyForcibly();
        broker.finish(Program.PATIENCE);
        run("broker", "health").failedWith("the listener is not open");
      }
      runInTheOfficialImage();
    }
  }

  /** Follows the manual, on the files that the other broker has just had. */
  private void runInTheOfficialImage() throws Exception {
    Path home = temp.resolve("image/opt/hivemq");
    Files.createDirectories(home.resolve("extensions/hivemq-allow-all-extension"));
    String script =
        """
        source "$CHECKOUT/it-tests/src/test/resources/official-image.sh"
        cp -R "$CHECKOUT/cli/target/dist/broker" "$IMAGE/opt/hivemq/bin"
        chmod -R a+rX "$IMAGE" && chmod a+x .
        tar -cf ward-3.tar -C "$PROPOLIS_BROKER_FOLDER" conf extensions
        ln -s "$CHECKOUT"/hivemq-extension/target/*.zip propolis-extension-1.zip
        """
            + Page.read("docs/operating/containers.md").script("HiveMQ's own image");
    ProcessBuilder shell = new ProcessBuilder("bash", "-e", "-c", script).directory(temp.toFile());
    shell.environment().putAll(environment);
    shell
        .environment()
        .putAll(
            Map.of(
                "CHECKOUT",
                Program.ROOT.toString(),
                "RELEASE",
                temp.toString(),
                "IMAGE",
                temp.resolve("image").toString()));
    try (Program broker = new Program(shell)) {
      broker.awaitOutput("Started HiveMQ in").awaitOutput("Propolis is ready");
      exchangeAMessage();
    }
    assertThat(home.resolve("data/propolis/feed.json")).exists();
    assertThat(home.resolve("extensions/propolis/state")).doesNotExist();
    assertThat(home.resolve("extensions/hivemq-allow-all-extension")).doesNotExist();
  }

  private void exchangeAMessage() throws Exception {
    try (PropolisClient client =
        Principal.connect(PropolisClient.builder(site.resolve("clients/bed.properties")))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, "a");
      client.publish("a", utf8("72 bpm"));
      assertThat(text(messages.next())).isEqualTo("72 bpm");
    }
  }

  private void init(String part, String... options) throws Exception {
    ProcessBuilder command = Program.launcher("init", part, "--dir", site);
    try (Program program = new Program(with(command, options))) {
      program.finish(Program.PATIENCE).succeeded();
    }
  }

  private Program.Result run(String image, String... arguments) throws Exception {
    try (Program program = start(image, arguments)) {
      return program.finish(Program.PATIENCE);
    }
  }

  private Program start(String image, String... arguments) throws IOException {
    ProcessBuilder script =
        new ProcessBuilder(Program.ROOT.resolve("docker/" + image + "/entrypoint").toString());
    script.environment().putAll(environment);
    return new Program(with(script, arguments));
  }

  private static ProcessBuilder with(ProcessBuilder program, String... arguments) {
    List<String> command = new ArrayList<>(program.command());
    command.addAll(List.of(arguments));
    return program.command(command);
  }
}

package dev.propolis.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Program;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs the release outside the checkout, by running the commands of its page in the manual. */
class InstallIT {
  private static final Map<String, String> ENVIRONMENT = new HashMap<>();

  @TempDir static Path temp;
  private static Path work;
  private static Page page;

  /** The two servers, on one Java version. */
  private static final class Servers implements AutoCloseable {
    private final List<Program> programs = new ArrayList<>();

    void startServer() throws IOException {
      start(page.script("Start the server").replace("java -jar", "exec java -jar"))
          .awaitOutput("Started AuthorizationServer");
    }

    void startBroker() throws IOException {
      start(page.script("Start the broker").replace("\"$HIVEMQ/bin", "exec \"$HIVEMQ/bin"))
          .awaitOutput("Started HiveMQ in")
          .awaitOutput("Propolis is ready");
    }

    private Program start(String script) throws IOException {
      programs.add(0, shell(script));
      return programs.get(0);
    }

    @Override
    public void close() throws IOException {
      for (Program program : programs) {
        program.close();
      }
    }
  }

  @BeforeAll
  static void installAndExchangeOnTheBuildsJava() throws Exception {
    page = Page.read("docs/getting-started/install.md");
    work = Files.createDirectory(temp.resolve("an operator's home"));
    chooseSettings();
    ENVIRONMENT.put(
        "PATH",
        run(page.script("Unpack the command") + "complete -p propolis >&2; printf %s \"$PATH\""));
    CleanBroker.create(work.resolve("hivemq"));
    follow("Write the server's settings");
    try (Servers servers = new Servers()) {
      servers.startServer();
      run(page.script("Register the broker").replace("init broker", "init broker --same-machine"));
      follow("Install the extension");
      servers.startBroker();
      follow("Read the TEE's key", "Enrol the TEE", "Add topics and clients");
      assertThatTheDoctorFindsOnlyTheTrial();
      buildExample();
      exchangeMessages(page.script("Run the example"));
    }
  }

  @Test
  void installationSurvivesARestartOnJava25AndTheLibraryAnOlderBouncyCastle() throws Exception {
    useJava(Program.jdk25());
    assertThat(run("java --version")).containsPattern("^\\S+ 25");
    try (Servers servers = new Servers()) {
      servers.startServer();
      servers.startBroker();
      exchangeMessages(besideAnOlderBouncyCastle(page.script("Run the example")));
    }
  }

  @Test
  void developmentStackLeavesAnInstallationsKeysAlone() throws Exception {
    Path token = work.resolve("site/as/admin-token");
    String before = Files.readString(token);
    Program.propolis("up", "--dir", work.resolve("site")).failedWith("written by `propolis init`");
    assertThat(token).hasContent(before);
  }

  @Test
  void kafkaBridgeFindsItsJars() throws Exception {
    Files.writeString(work.resolve("kafka.properties"), "security.protocol=SSL");

    assertThat(
            run("propolis bridge kafka --kafka kafka.properties --config edge -t a 2>&1 || true"))
        .contains("has no bootstrap.servers");
  }

  private static void chooseSettings() throws IOException {
    ENVIRONMENT.putAll(
        Map.of(
            "RELEASE", Release.folder().toString(),
            "SITE", work.resolve("site").toString(),
            "HIVEMQ", work.resolve("hivemq").toString(),
            "AS_URL", "https://127.0.0.1:" + LoopbackPorts.reserveAny(),
            "BROKER_HOST", "127.0.0.1",
            "BROKER_PORT", String.valueOf(LoopbackPorts.reserveAny()),
            "TEE", "simulator",
            "PATH", System.getenv("PATH"),
            "JDK_JAVA_OPTIONS", Program.QUICK_START));
    useJava(Path.of(System.getProperty("java.home")));
  }

  private static void useJava(Path home) {
    ENVIRONMENT.put("JAVA_HOME", home.toString());
    ENVIRONMENT.put("PATH", home.resolve("bin") + ":" + ENVIRONMENT.get("PATH"));
  }

  private static void assertThatTheDoctorFindsOnlyTheTrial() throws Exception {
    try (Program doctor = shell("set +e\n" + page.script("Check the installation"))) {
      Program.Result result = doctor.finish(Program.PATIENCE);
      assertThat(result.status()).isOne();
      assertThat(result.stdout().lines().filter(line -> !line.startsWith("ok")))
          .as(doctor.output())
          .hasSize(4)
          .filteredOn(line -> !line.contains("give each a machine of its own"))
          .hasSize(2)
          .allMatch(line -> line.contains("simulator is a development TEE"));
    }
  }

  /** Maven gets an empty local repository, and other people's artifacts from this build's. */
  private static void buildExample() throws Exception {
    Files.writeString(
        work.resolve("settings.xml"),
        """
        <settings>
          <localRepository>%s</localRepository>
          <mirrors><mirror><id>build</id><mirrorOf>*,!propolis</mirrorOf><url>%s</url></mirror></mirrors>
        </settings>
        """
            .formatted(
                temp.resolve("repository"),
                Path.of(System.getProperty("propolis.maven-repository")).toUri()));
    ENVIRONMENT.put("EXAMPLE", Program.ROOT.resolve("examples/client").toString());
    run(
        "cp -R \"$EXAMPLE\"/{pom.xml,src} .\n"
            + page.script("Build the example").replace("mvn", "mvn -B -s settings.xml"));
  }

  /** Puts the one that the stock broker comes with first on the class path. */
  private static String besideAnOlderBouncyCastle(String command) throws IOException {
    Path older =
        Release.find(Program.ROOT.resolve("cli/target/dist/broker"), "bcprov-*-1.78.1.jar");
    assertThat(command).contains("-cp '");
    return command.replace("-cp '", "-cp '" + older + ":");
  }

  private static void exchangeMessages(String runExample) throws Exception {
    try (Program subscriber = shell("exec " + page.script("Subscribe"))) {
      subscriber.awaitOutput("subscribed to");
      follow("Publish");
      assertThat(subscriber.finish(Program.PATIENCE).succeeded().stdout().lines())
          .containsExactlyInAnyOrder(
              "ward/bed1/status some status",
              "ward/bed1/ecg some ecg",
              "ward/bed1/notes some notes");
    }
    assertThat(run(runExample).lines())
        .containsExactly(
            "ward/bed1/status PLAIN some status",
            "ward/bed1/ecg SEALED some ecg",
            "ward/bed1/notes E2E some notes");
  }

  private static String follow(String... headings) throws Exception {
    return run(Stream.of(headings).map(page::script).collect(Collectors.joining()));
  }

  private static String run(String script) throws Exception {
    try (Program program = shell(script)) {
      return program.finish(Program.PATIENCE.multipliedBy(2)).succeeded().stdout();
    }
  }

  private static Program shell(String script) throws IOException {
    ProcessBuilder shell =
        new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script).directory(work.toFile());
    shell.environment().putAll(ENVIRONMENT);
    return new Program(shell);
  }
}

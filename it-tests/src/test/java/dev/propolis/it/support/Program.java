package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process under test, with its output in files. */
public final class Program implements AutoCloseable {
  public static final Path ROOT =
      Path.of(System.getProperty("propolis.root", "..")).toAbsolutePath().normalize();

  /** Only a hang reaches this; no test measures time. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Makes a JVM's start cheaper, and leaves its checks and its collector as users have them. */
  public static final String QUICK_START =
      "-XX:TieredStopAtLevel=1 -XX:MetaspaceSize=256m -XX:+UseTransparentHugePages";

  private static final String NOTE_OF_OPTIONS = "(?m)^NOTE: Picked up JDK_JAVA_OPTIONS.*\\n";

  private final Process process;
  private final Path stdout = Files.createTempFile("propolis-it-", ".out");
  private final Path stderr = Files.createTempFile("propolis-it-", ".err");

  /** How a program ended. */
  public record Result(int status, String stdout, String stderr) {
    public Result succeeded() {
      assertThat(status).as("%s%s", stdout, stderr).isZero();
      return this;
    }

    public void failedWith(String... causes) {
      assertThat(status).as(stderr).isNotZero();
      assertThat(stdout).isEmpty();
      assertThat(stderr).contains(causes).doesNotContain("\tat ");
    }
  }

  public Program(ProcessBuilder builder) throws IOException {
    process = builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile()).start();
  }

  public static ProcessBuilder launcher(Object... arguments) {
    ProcessBuilder launcher = new ProcessBuilder(ROOT.resolve("propolis").toString());
    Stream.of(arguments).map(Object::toString).forEach(launcher.command()::add);
    return quickened(launcher);
  }

  /** Returns a server's command, whose JVM is tuned for a short life except in benchmarks. */
  public static ProcessBuilder server(String... command) {
    return quickened(new ProcessBuilder(command));
  }

  private static ProcessBuilder quickened(ProcessBuilder builder) {
    String options = System.getProperty("propolis.stack-java-options");
    if (options != null) {
      builder.environment().put("JDK_JAVA_OPTIONS", options);
    }
    return builder;
  }

  public static Result propolis(Object... arguments) throws IOException, InterruptedException {
    try (Program program = new Program(launcher(arguments))) {
      return program.finish(PATIENCE);
    }
  }

  /** Returns the JDK 25 in {@code -Dpropolis.jdk25} or /usr/lib/jvm, or skips the test. */
  public static Path jdk25() throws IOException {
    return findJdk25().orElseGet(() -> abort("no JDK 25 is installed"));
  }

  public static Optional<Path> findJdk25() throws IOException {
    String chosen = System.getProperty("propolis.jdk25", "");
    if (!chosen.isEmpty()) {
      return Optional.of(Path.of(chosen));
    }
    Path jvms = Path.of("/usr/lib/jvm");
    try (Stream<Path> installed = Files.isDirectory(jvms) ? Files.list(jvms) : Stream.empty()) {
      return installed
          .filter(
              home ->
                  home.getFileName().toString().contains("-25-")
                      && Files.exists(home.resolve("bin/javac")))
          .findFirst();
    }
  }

  public static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public OutputStream stdin() {
    return process.getOutputStream();
  }

  /** Returns stdout with one character for each byte. */
  public String stdout() throws IOException {
    return Files.readString(stdout, ISO_8859_1);
  }

  public String output() throws IOException {
    return stdout() + Files.readString(stderr, ISO_8859_1).replaceAll(NOTE_OF_OPTIONS, "");
  }

  public Program awaitOutput(String text) throws IOException {
    return awaitOutput(text, PATIENCE);
  }

  public Program awaitOutput(String text, Duration patience) throws IOException {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(patience)
        .until(() -> output().contains(text) || !process.isAlive());
    assertThat(output()).contains(text);
    return this;
  }

  public Result finish(Duration patience) throws IOException, InterruptedException {
    stdin().close();
    assertThat(process.waitFor(patience.toSeconds(), TimeUnit.SECONDS))
        .as("ends; so far: %s", output())
        .isTrue();
    return new Result(
        process.exitValue(), stdout(), Files.readString(stderr).replaceAll(NOTE_OF_OPTIONS, ""));
  }

  public Result terminate() throws IOException, InterruptedException {
    process.destroy();
    return finish(PATIENCE);
  }

  @Override
  public void close() throws IOException {
    process.destroy();
    process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    Files.deleteIfExists(stdout);
    Files.deleteIfExists(stderr);
  }
}

package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** {@code ./propolis proxy} with logins, on a file that has no client's name or secret. */
public final class ProxyProcess implements AutoCloseable {
  public final int port = LoopbackPorts.reserveAny();
  private final int metricsPort = LoopbackPorts.reserveAny();
  private final ProcessBuilder command;
  private final StringBuilder earlierLog = new StringBuilder();
  private Program program;

  public ProxyProcess(TestStack stack, int brokerPort, Path dir, Object... options)
      throws IOException {
    this(stack, stack.get("as_url"), brokerPort, dir, options);
  }

  public ProxyProcess(
      TestStack stack, String serverUrl, int brokerPort, Path dir, Object... options)
      throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "as.url",
            serverUrl,
            "audience",
            stack.get("audience"),
            "broker.host",
            stack.get("broker_host"),
            "broker.port",
            String.valueOf(brokerPort),
            "ca.file",
            stack.get("ca_file"),
            "tee.accept-development",
            "true"));
    Path config = dir.resolve("proxy.properties");
    try (Writer file = Files.newBufferedWriter(config)) {
      settings.store(file, null);
    }
    command =
        Program.launcher(
            "proxy", "--config", config, "--port", port, "--metrics-port", metricsPort);
    Stream.of(options).map(Object::toString).forEach(command.command()::add);
    command
        .environment()
        .put(
            "JDK_JAVA_OPTIONS",
            "-Xmx512m -XX:+ExitOnOutOfMemoryError "
                + System.getProperty("propolis.stack-java-options", ""));
    start();
  }

  public ProcessHandle handle() {
    return program.handle();
  }

  /** Ends it as {@code kill -9} does, and starts it again. */
  public void killAndRestart() throws IOException {
    program.handle().destroyForcibly();
    earlierLog.append(program.output());
    program.close();
    start();
  }

  public String log() throws IOException {
    return earlierLog + program.output();
  }

  public String metrics() throws IOException {
    try (InputStream text =
        URI.create("http://127.0.0.1:" + metricsPort + "/metrics").toURL().openStream()) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() throws IOException {
    program.close();
  }

  private void start() throws IOException {
    program = new Program(command);
    program.awaitOutput("ready\n");
  }
}

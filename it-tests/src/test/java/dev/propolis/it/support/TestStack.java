package dev.propolis.it.support;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.TrustManager;

/** A stack that {@code ./propolis up} runs. */
public final class TestStack implements AutoCloseable {
  public final Path dir;

  private final Program up;
  private final Map<String, Object> description;

  public TestStack(Path dir, Object... options) throws IOException, ParseException {
    this(dir, Map.of(), options);
  }

  public TestStack(Path dir, Map<String, String> environment, Object... options)
      throws IOException, ParseException {
    this.dir = dir;
    ProcessBuilder builder =
        Program.launcher(
            Stream.concat(Stream.of("up", "--dir", dir), Stream.of(options)).toArray());
    builder.environment().putAll(environment);
    up = new Program(builder);
    try {
      up.awaitOutput("ready\n");
    } catch (RuntimeException | AssertionError e) {
      up.close();
      throw e;
    }
    description = JSONObjectUtils.parse(Files.readString(dir.resolve("stack.json")));
  }

  public String get(String member) {
    return description.get(member).toString();
  }

  public int port() {
    return Integer.parseInt(get("broker_port"));
  }

  public ProcessHandle process(String member) {
    return ProcessHandle.of(Long.parseLong(get(member))).orElseThrow();
  }

  public String brokerLog() throws IOException {
    return Files.readString(dir.resolve("logs/broker.log"));
  }

  public TrustManager[] trust() throws IOException {
    return PemTrust.trustManagers(Path.of(get("ca_file")));
  }

  public Program.Result admin(Object... arguments) throws IOException, InterruptedException {
    return Program.propolis(
        Stream.concat(Stream.of("admin", "--dir", dir), Stream.of(arguments)).toArray());
  }

  public void seal(String filter) throws IOException, InterruptedException {
    admin("topic", "protect", filter, "sealed").succeeded();
  }

  /** Adds a client that may publish and subscribe under the filters. */
  public Principal add(String name, String... filters) throws IOException, InterruptedException {
    admin(
            Stream.concat(
                    Stream.of("client", "add", name),
                    Stream.of(filters)
                        .flatMap(filter -> Stream.of("--pub", filter, "--sub", filter)))
                .toArray())
        .succeeded();
    return new Principal(this, name);
  }

  public Program.Result terminate() throws IOException, InterruptedException {
    return up.terminate();
  }

  @Override
  public void close() throws IOException {
    up.close();
  }
}

package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A stack that {@code ./propolis up} runs. */
public final class TestStack implements AutoCloseable {
  private static final Duration GUEST_PATIENCE = Duration.ofMinutes(10);

  public final Path dir;

  private final Program up;
  private final Map<String, Object> description;
  private final SSLContext serverTls;
  private HttpClient http;
  private long httpUsableUntil;
  private Program restartedServer;
  private String[] serverCommand;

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
      up.awaitOutput(
          "ready\n", List.of(options).contains("qemu") ? GUEST_PATIENCE : Program.PATIENCE);
    } catch (RuntimeException | AssertionError e) {
      up.close();
      throw e;
    }
    description = JSONObjectUtils.parse(Files.readString(dir.resolve("stack.json")));
    serverTls = PemTrust.context(trust());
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

  /** Returns TLS with the broker's own key, for a server that stands in for it. */
  public SSLContext brokerTls() throws IOException, GeneralSecurityException {
    Matcher password =
        Pattern.compile("<password>(.*)</password>")
            .matcher(Files.readString(dir.resolve("broker/conf/config.xml")));
    assertThat(password.find()).isTrue();
    char[] secret = password.group(1).toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(dir.resolve("broker/conf/broker.jks").toFile(), secret), secret);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }

  /** Runs {@code propolis admin} on this stack, as a {@link Command}. */
  public Program.Result admin(Object... arguments) throws IOException, InterruptedException {
    return Command.run(
        Stream.concat(Stream.of("admin", "--dir", dir), Stream.of(arguments)).toArray());
  }

  /**
   * Calls a route under {@code /admin/v1}, which is quicker than a command. {@code body} has names
   * and values in turn.
   */
  public Map<String, Object> api(String method, String path, Object... body)
      throws IOException, InterruptedException {
    Map<String, Object> members = new HashMap<>();
    for (int i = 0; i < body.length; i += 2) {
      members.put((String) body[i], body[i + 1]);
    }
    String answer =
        send(
            HttpRequest.newBuilder(URI.create(get("as_url") + "/admin/v1" + path))
                .header(
                    "Authorization",
                    "Bearer " + Files.readString(dir.resolve("as/admin-token")).strip())
                .header("Content-Type", "application/json")
                .method(
                    method,
                    HttpRequest.BodyPublishers.ofString(
                        body.length == 0 ? "" : JSONObjectUtils.toJSONString(members))));
    try {
      return JSONObjectUtils.parse(answer);
    } catch (ParseException e) {
      throw new IOException(e);
    }
  }

  /** Sends a request to the authorization server, and expects it to succeed. */
  String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
    return response.body();
  }

  /**
   * The server closes a connection after 20 idle seconds, and a request that crosses that would
   * fail.
   */
  private synchronized HttpClient http() {
    if (http == null || System.nanoTime() - httpUsableUntil > 0) {
      http = HttpClient.newBuilder().sslContext(serverTls).build();
      httpUsableUntil = System.nanoTime() + Duration.ofSeconds(10).toNanos();
    }
    return http;
  }

  /**
   * Returns once the broker has every change so far. The feed keeps their order, so one more shows
   * it.
   */
  public void awaitFeed() throws Exception {
    awaitFeed(port());
  }

  void awaitFeed(int brokerPort) throws Exception {
    Principal canary = add("canary-" + UUID.randomUUID());
    try (RawClient raw =
        new RawClient(brokerPort, PemTrust.context(trust()))
            .admitted(canary.name(), canary.token())) {
      canary.revoke();
      raw.read().refuses(Packets.DISCONNECT, RefusalReason.CLIENT_REVOKED);
    }
  }

  public void seal(String filter) throws IOException, InterruptedException {
    api("PUT", "/protections", "filter", filter, "level", "sealed");
  }

  /** Adds a client that may publish and subscribe under the filters. */
  public Principal add(String name, String... filters) throws IOException, InterruptedException {
    Object secret =
        api(
                "POST",
                "/clients",
                "name",
                name,
                "publish",
                List.of(filters),
                "subscribe",
                List.of(filters))
            .get("secret");
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "as.url",
            get("as_url"),
            "audience",
            get("audience"),
            "broker.host",
            get("broker_host"),
            "broker.port",
            get("broker_port"),
            "ca.file",
            get("ca_file"),
            "tee.accept-development",
            "true",
            "client.id",
            name));
    Principal principal = new Principal(this, name);
    Files.createDirectories(principal.config().getParent());
    try (Writer file = Files.newBufferedWriter(principal.config())) {
      settings.store(file, null);
      // Last, as the command has it.
      file.write("client.secret=" + secret + "\n");
    }
    return principal;
  }

  /**
   * Ends the authorization server as {@code kill -9} does, and starts it again with the same
   * command.
   */
  public void killAndRestartServer() throws IOException {
    killServer();
    restartServer();
  }

  /** Ends the authorization server as {@code kill -9} does, until {@link #restartServer}. */
  public void killServer() throws IOException {
    ProcessHandle server = restartedServer == null ? process("as_pid") : restartedServer.handle();
    serverCommand = Files.readString(Path.of("/proc/" + server.pid() + "/cmdline")).split("\0", 0);
    server.destroyForcibly();
    server.onExit().join();
  }

  public void restartServer() throws IOException {
    restartedServer =
        new Program(Program.server(serverCommand).directory(dir.resolve("as").toFile()));
    await()
        .atMost(Program.PATIENCE)
        .ignoreExceptions()
        .until(
            () ->
                !restartedServer.handle().isAlive() || api("GET", "/root").containsKey("root_key"));
    assertThat(restartedServer.handle().isAlive())
        .as("the server runs, having said: %s", restartedServer.output())
        .isTrue();
  }

  public Program.Result terminate() throws IOException, InterruptedException {
    return up.terminate();
  }

  @Override
  public void close() throws IOException {
    if (restartedServer != null) {
      restartedServer.close();
    }
    up.close();
  }
}

package dev.propolis.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hivemq.extension.sdk.api.ExtensionMain;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.it.lifecycle.AllowAllExtension;
import dev.propolis.protocol.internal.ace.ConfirmationKey;
import dev.propolis.protocol.internal.ace.Jwks;
import dev.propolis.protocol.internal.ace.TokenClaims;
import dev.propolis.protocol.internal.ace.TokenSigner;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.net.ssl.SSLContext;

/**
 * A second stock broker with a stack's extension, keys and state, that a test configures, starts
 * and kills. It has two TLS listeners, {@code main} and {@code second}.
 */
public final class BrokerCopy implements AutoCloseable {
  private static final Path JARS = Program.ROOT.resolve("cli/target/dist/broker");
  private static final String LISTENER =
      "<tls-tcp-listener><name>%s</name><port>%d</port><bind-address>127.0.0.1</bind-address><tls>%s<handshake-timeout>120000</handshake-timeout></tls></tls-tcp-listener>";
  private static final String WEB_SOCKET_LISTENER =
      "<tls-websocket-listener><name>web</name><port>%d</port><bind-address>127.0.0.1</bind-address><path>/mqtt</path><subprotocols><subprotocol>mqtt</subprotocol></subprotocols><tls>%s%s<client-authentication-mode>OPTIONAL</client-authentication-mode><handshake-timeout>120000</handshake-timeout></tls></tls-websocket-listener>";

  public final Path extension;
  public final int port = LoopbackPorts.reserveAny();
  public final int secondPort = LoopbackPorts.reserveAny();
  public final int webSocketPort = LoopbackPorts.reserveAny();
  public final Map<String, String> environment = new HashMap<>();

  private final TestStack stack;
  private final Path home;
  private final SSLContext tls;
  private final SigningKey mintKey = SigningKey.generate();
  private final String reachableUrl;
  private final String deadUrl = "<url>https://127.0.0.1:" + LoopbackPorts.reserveAny() + "</url>";
  private String classPath = JARS + "/*";
  private String heap = "1g";
  private Program process;

  public BrokerCopy(TestStack stack, Path home) throws IOException {
    this.stack = stack;
    this.home = home;
    tls = PemTrust.context(stack.trust());
    extension = home.resolve("extensions/propolis");
    reachableUrl = "<url>" + stack.get("as_url") + "</url>";
    copy(stack.dir.resolve("broker/extensions/propolis"), extension);
    Files.copy(
        stack.dir.resolve("broker/conf/broker.jks"),
        Files.createDirectories(home.resolve("conf")).resolve("broker.jks"));
    String keystore =
        element(Files.readString(stack.dir.resolve("broker/conf/config.xml")), "keystore");
    Files.writeString(
        home.resolve("conf/config.xml"),
        "<hivemq><listeners>%s%s</listeners><mqtt><queued-messages><max-queue-size>1000000</max-queue-size></queued-messages></mqtt><restrictions><no-connect-idle-timeout>120000</no-connect-idle-timeout></restrictions><anonymous-usage-statistics><enabled>false</enabled></anonymous-usage-statistics></hivemq>"
            .formatted(
                LISTENER.formatted("main", port, keystore),
                LISTENER.formatted("second", secondPort, keystore)));
    Files.writeString(
        home.resolve("conf/logback.xml"),
        "<configuration><appender name='OUT' class='ch.qos.logback.core.ConsoleAppender'><encoder><pattern>%msg%n%ex</pattern></encoder></appender><root level='INFO'><appender-ref ref='OUT'/></root></configuration>");
    Files.writeString(
        config(), Files.readString(config()).replaceAll("(?s)<listeners>.*</listeners>", ""));
  }

  /** Installs a test's extension, whose code is one class, in {@code folder}. */
  public static void install(Path folder, Class<? extends ExtensionMain> main, int priority)
      throws IOException {
    Files.writeString(
        Files.createDirectories(folder).resolve("hivemq-extension.xml"),
        "<hivemq-extension><id>%1$s</id><name>%1$s</name><version>1</version><priority>%2$d</priority></hivemq-extension>"
            .formatted(folder.getFileName(), priority));
    String classFile = main.getName().replace('.', '/') + ".class";
    try (ZipOutputStream jar =
            new ZipOutputStream(Files.newOutputStream(folder.resolve("extension.jar")));
        InputStream code = main.getResourceAsStream("/" + classFile)) {
      jar.putNextEntry(new ZipEntry(classFile));
      code.transferTo(jar);
      jar.putNextEntry(new ZipEntry("META-INF/services/" + ExtensionMain.class.getName()));
      jar.write(Collector.utf8(main.getName()));
    }
  }

  /** Replaces text in the extension's configuration. */
  public BrokerCopy configure(String text, String replacement) throws IOException {
    String before = Files.readString(config());
    assertThat(before.contains(text)).as("the configuration has %s", text).isTrue();
    Files.writeString(config(), before.replace(text, replacement));
    return this;
  }

  public BrokerCopy secondListener(String tokenless) throws IOException {
    return configure(
        "</broker>",
        "</broker><listeners><listener name='second' tokenless='" + tokenless + "'/></listeners>");
  }

  /**
   * Adds the listener {@code web} at {@code wss://127.0.0.1:webSocketPort/mqtt}. Like the stack's
   * listener for stock clients, it takes the certificates of the stack's device CA.
   */
  public BrokerCopy webSocketListener() throws IOException {
    String stock = Files.readString(stack.dir.resolve("broker/conf/config.xml"));
    Files.copy(stack.dir.resolve("broker/conf/devices.jks"), home.resolve("conf/devices.jks"));
    return addListener(
        WEB_SOCKET_LISTENER.formatted(
            webSocketPort, element(stock, "keystore"), element(stock, "truststore")));
  }

  /** Turns Propolis off, and admits everyone, also without TLS on {@code plainPort}. */
  public BrokerCopy unchecked(int plainPort) throws IOException {
    Files.createFile(extension.resolve("DISABLED"));
    install(extension.resolveSibling("allow-all"), AllowAllExtension.class, 0);
    return addListener(
        "<tcp-listener><port>"
            + plainPort
            + "</port><bind-address>127.0.0.1</bind-address></tcp-listener>");
  }

  private BrokerCopy addListener(String listener) throws IOException {
    Path file = home.resolve("conf/config.xml");
    Files.writeString(
        file, Files.readString(file).replace("</listeners>", listener + "</listeners>"));
    return this;
  }

  /** Points the extension at a port where no authorization server runs. */
  public BrokerCopy cutOff() throws IOException {
    return configure(reachableUrl, deadUrl);
  }

  public BrokerCopy reconnect() throws IOException {
    return configure(deadUrl, reachableUrl);
  }

  /** Cuts the broker off, and has it trust the key of {@link #mint} in place of the server's. */
  public BrokerCopy trustMint() throws IOException, ParseException {
    Files.writeString(
        extension.resolve("state/jwks.json"),
        new JWKSet(Jwks.toJwk(mintKey.verifyingKey())).toString());
    // Another test may have narrowed or revoked a client whose name is now minted.
    Path stored = extension.resolve("state/feed.json");
    Map<String, Object> feed = JSONObjectUtils.parse(Files.readString(stored));
    feed.put("clients", List.of());
    Files.writeString(stored, JSONObjectUtils.toJSONString(feed));
    return cutOff();
  }

  public VerifyingKey mintKey() {
    return mintKey.verifyingKey();
  }

  /** Signs a token that may publish and subscribe under {@code filter}, with any times. */
  public Principal.Token mint(
      String audience, String name, String filter, Instant from, Instant until)
      throws IOException, FormatException {
    return mint(audience, name, filter, from, until, Secret.generate());
  }

  public Principal.Token mint(
      String audience, String name, String filter, Instant from, Instant until, Secret key)
      throws IOException, FormatException {
    List<Rule> rules =
        List.of(
            new Rule(Action.PUBLISH, TopicFilter.of(filter)),
            new Rule(Action.SUBSCRIBE, TopicFilter.of(filter)));
    TokenClaims claims =
        new TokenClaims(
            stack.get("as_url"),
            audience,
            name,
            "minted",
            from,
            until,
            new ConfirmationKey.Symmetric(key),
            new Policy(rules, List.of(), List.of()),
            // Newer than the feed, so that none of its changes overrides the token.
            Long.MAX_VALUE,
            Optional.empty());
    String tokenKey = element(Files.readString(config()), "token-key").replaceAll("<.*?>", "");
    return new Principal.Token(
        new TokenSigner(mintKey).sign(claims, Secret.of(Base64Url.decode(tokenKey, "key"))),
        key::hmacSha256);
  }

  /** Runs another release of HiveMQ, on the libraries of the usual one. */
  public BrokerCopy release(Path jar) throws IOException {
    try (Stream<Path> jars = Files.list(JARS)) {
      classPath =
          jars.map(
                  each -> each.getFileName().toString().startsWith("hivemq-community") ? jar : each)
              .map(Path::toString)
              .collect(Collectors.joining(":"));
    }
    return this;
  }

  /** Spares a broker that is never restarted the making of its stores. */
  public BrokerCopy inMemory() throws IOException {
    Path file = home.resolve("conf/config.xml");
    Files.writeString(
        file,
        Files.readString(file)
            .replace("<mqtt>", "<persistence><mode>in-memory</mode></persistence><mqtt>"));
    return this;
  }

  public BrokerCopy heap(String size) {
    heap = size;
    return this;
  }

  public BrokerCopy start() throws IOException {
    return start(Program.jdkTool("java"));
  }

  public BrokerCopy start(String java) throws IOException {
    return start(java, classPath, "com.hivemq.HiveMQServer");
  }

  /** Starts the broker from a test's own class. */
  public BrokerCopy start(Class<?> main) throws IOException, URISyntaxException {
    Path classes = Path.of(main.getProtectionDomain().getCodeSource().getLocation().toURI());
    return start(Program.jdkTool("java"), classPath + ":" + classes, main.getName());
  }

  private BrokerCopy start(String java, String path, String mainClass) throws IOException {
    ProcessBuilder command =
        Program.server(java, "-Xmx" + heap, "-Dhivemq.home=" + home, "-cp", path, mainClass);
    command.environment().putAll(environment);
    process = new Program(command);
    process.awaitOutput("Started HiveMQ in");
    return this;
  }

  public Program process() {
    return process;
  }

  public RawClient raw() throws IOException {
    return new RawClient(port, tls);
  }

  public RawClient rawOnSecond() throws IOException {
    return new RawClient(secondPort, tls);
  }

  public void awaitFeed() throws Exception {
    stack.awaitFeed(port);
  }

  /** Returns the audit log's entries for one Client Identifier, each as its event and reason. */
  public List<String> audit(String clientId) throws IOException, ParseException {
    List<String> entries = new ArrayList<>();
    for (String line :
        process
            .stdout()
            .lines()
            .filter(text -> text.startsWith("{") && text.endsWith("}"))
            .toList()) {
      Map<String, Object> entry = JSONObjectUtils.parse(line);
      if (clientId.equals(entry.get("client_id"))) {
        entries.add(entry.get("event") + " " + entry.getOrDefault("reason", entry.get("proof")));
      }
    }
    return entries;
  }

  /** Returns the simulator's processes. */
  public List<ProcessHandle> relayInstances() {
    return process.handle().children().toList();
  }

  /** Kills every instance of the relay, once there is one. */
  public void killRelay() {
    await()
        .atMost(Program.PATIENCE)
        .pollDelay(Duration.ZERO)
        .until(this::relayInstances, instances -> !instances.isEmpty())
        .forEach(ProcessHandle::destroyForcibly);
  }

  /** Ends the broker as {@code kill -9} does. */
  public void kill() throws IOException {
    process.handle().destroyForcibly();
    close();
  }

  @Override
  public void close() throws IOException {
    stop();
  }

  /** Ends the broker in good order, until the next {@link #start}. */
  public void stop() throws IOException {
    if (process != null) {
      process.close();
      process = null;
    }
  }

  private Path config() {
    return extension.resolve("conf/config.xml");
  }

  private static String element(String xml, String name) {
    return xml.substring(xml.indexOf("<" + name + ">"), xml.indexOf("</" + name + ">"))
        + "</"
        + name
        + ">";
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    try {
      Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
      if (Files.isDirectory(to)) {
        try (DirectoryStream<Path> entries =
            Files.newDirectoryStream(from, each -> !each.toString().endsWith(".new"))) {
          for (Path entry : entries) {
            copy(entry, to.resolve(entry.getFileName()));
          }
        }
      }
    } catch (NoSuchFileException removed) {
      // The stack's broker goes on replacing and removing its state files.
    }
  }
}

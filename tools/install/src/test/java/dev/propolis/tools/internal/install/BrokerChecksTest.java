package dev.propolis.tools.internal.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.TimeAnswer;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.LoopbackPorts;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts from a healthy broker's folder, and a stand-in for the server's time route. */
class BrokerChecksTest {
  private static final SigningKey ROOT = SigningKey.generate();

  private static final String CONFIG = "extensions/propolis/conf/config.xml";
  private static final String JMX_SCRIPT =
      """
      if [ "${HIVEMQ_JMX_ENABLED:-true}" = 'true' ]; then
          JAVA_OPTS="$JAVA_OPTS -Dcom.sun.management.jmxremote.authenticate=false"
      fi
      """;

  @TempDir Path home;
  private final Map<String, String> environment =
      new HashMap<>(Map.of("SECRET", "s$1", "HIVEMQ_JMX_ENABLED", "false"));
  private Clock clock = Clock.systemUTC();
  private HttpsServer server;
  private Machine machine = new Machine(Machine.THIS.addressesOf(), address -> false);

  @BeforeEach
  void install() throws Exception {
    PrivateCa ca = new PrivateCa("test");
    startServer(ca.issue("server", "127.0.0.1"));
    writeBrokerJar("2099.1", entry -> true);
    write("bin/run.sh", JMX_SCRIPT);
    write("conf/config.xml", "<hivemq><listeners><tls-tcp-listener/></listeners></hivemq>");
    write("extensions/propolis/propolis.jar", "");
    write(
        "extensions/propolis/hivemq-extension.xml",
        "<hivemq-extension><id>propolis</id></hivemq-extension>");
    write("extensions/propolis/conf/ca.pem", PrivateCa.pem(ca.certificate()));

    write(
        CONFIG,
        """
        <propolis version="1">
          <authorization-server><url>https://127.0.0.1:%d</url><ca-file>ca.pem</ca-file><root-key>%s</root-key></authorization-server>
          <broker><audience>edge</audience><secret>${ENV:SECRET}</secret><token-key>%s</token-key></broker>
          <tee><back-end>optee</back-end></tee>
        </propolis>
        """
            .formatted(server.getAddress().getPort(), ROOT.verifyingKey(), "A".repeat(43)));
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @Test
  void healthyBrokerHasNoFault() throws Exception {
    assertThat(examine().lines()).hasSize(12).allMatch(line -> line.startsWith("ok"));
    assertThat(examine().hasFault()).isFalse();
  }

  @Test
  void allowAllIsFoundUnderAnyFolderName() throws Exception {
    write(
        "extensions/x/hivemq-extension.xml",
        "<hivemq-extension><id>hivemq-allow-all-extension</id></hivemq-extension>");
    assertOnlyFault("allow-all: delete");
    write("extensions/x/DISABLED", "");
    assertOnlyFault("once enabled");
  }

  @Test
  void jmxIsOpenUnlessItsSwitchIsOff() throws Exception {
    environment.remove("HIVEMQ_JMX_ENABLED");
    assertOnlyFault("set HIVEMQ_JMX_ENABLED=false");
    write("bin/run.sh", JMX_SCRIPT.replace("JAVA_OPTS=", "#"));
    assertThat(examine().hasFault()).isFalse();
  }

  @Test
  void jmxThatIgnoresTheSwitchIsFound() throws Exception {
    write("bin/run.sh", JMX_SCRIPT + "java -Dcom.sun.management.jmxremote.authenticate=false");
    assertOnlyFault("JMX: ");
    write("bin/run.sh", "");
    environment.put("JAVA_OPTS", "-Dcom.sun.management.jmxremote.authenticate=false");
    assertOnlyFault("JMX: JAVA_OPTS");
    environment.put("_JAVA_OPTIONS", environment.remove("JAVA_OPTS"));
    assertOnlyFault("JMX: _JAVA_OPTIONS");
  }

  @ParameterizedTest
  @CsvSource({"300, ahead of the authorization server", "-300, behind the authorization server"})
  void clockSkewIsFound(int seconds, String fault) throws Exception {
    clock = Clock.offset(clock, Duration.ofSeconds(seconds));
    assertOnlyFault(fault);
  }

  @Test
  void unreachableServerIsFound() throws Exception {
    write(
        CONFIG,
        Files.readString(home.resolve(CONFIG))
            .replace(":" + server.getAddress().getPort(), ":" + LoopbackPorts.reserveAny()));
    assertOnlyFault("cannot reach https://127.0.0.1:");
  }

  @Test
  void serverUnderAnotherCaIsNotTrusted() throws Exception {
    write("extensions/propolis/conf/ca.pem", PrivateCa.pem(new PrivateCa("other").certificate()));
    assertOnlyFault("check <ca-file>");
  }

  @Test
  void wrongOrMissingSecretIsFoundAndNotShown() throws Exception {
    environment.put("SECRET", "hunter2");
    assertOnlyFault("refuses this broker's");
    assertThat(examine().lines()).noneMatch(line -> line.contains("hunter2"));
    environment.remove("SECRET");
    assertOnlyFault("the environment variable SECRET is not set");
  }

  @Test
  void otherRootKeyIsFound() throws Exception {
    edit(ROOT.verifyingKey().toString(), SigningKey.generate().verifyingKey().toString());
    assertOnlyFault("<root-key> is not the server's");
  }

  @Test
  void configurationThatTheExtensionWouldRefuseIsFound() throws Exception {
    edit(">optee<", ">${ENV:BACK_END}<");
    environment.put("BACK_END", "optee");
    assertThat(examine().hasFault()).isFalse();
    environment.put("BACK_END", "hunter2");
    assertOnlyFault("config.xml, line 4");
    assertThat(examine().lines()).noneMatch(line -> line.contains("hunter2"));
  }

  @Test
  void valueThatFitsTheSchemaButNotTheExtensionIsFound() throws Exception {
    edit("A".repeat(43), "AAAA");
    assertOnlyFault("<token-key> is not valid");
  }

  @Test
  void readableConfigurationIsFineWithBothSecretsInTheEnvironment() throws Exception {
    edit("A".repeat(43), "${ENV:KEY}");
    environment.put("KEY", "A".repeat(43));
    Files.setPosixFilePermissions(
        home.resolve(CONFIG), PosixFilePermissions.fromString("rw-r--r--"));
    assertThat(examine().hasFault()).isFalse();
  }

  @Test
  void serverOnTheBrokersMachineIsFound() throws Exception {
    machine = Machine.THIS;
    assertOnlyFault("the authorization server is on this machine");
  }

  @Test
  void simulatorIsFound() throws Exception {
    edit(">optee<", ">simulator<");
    assertOnlyFault("development TEE");
  }

  @Test
  void brokerIsJudgedByItsClassesAndNotItsVersion() throws Exception {
    assertThat(examine().lines().get(0)).contains("ok", "2099.1 has the internals");
    writeBrokerJar("2025.5", entry -> !entry.contains("hivemq-community-edition"));
    assertOnlyFault("2025.5 is not supported");
  }

  @Test
  void jarThatAnotherUserControlsIsNotRun() throws Exception {
    assumeTrue(Files.getAttribute(home, "unix:uid").equals(0), "only root can give a folder away");
    Files.setAttribute(home.resolve("bin"), "unix:uid", 10_000);
    assertThat(examine().lines().get(0)).startsWith("skip").contains("as the broker's user");
  }

  @ParameterizedTest
  @CsvSource({"bin, rwxr-xrwx", "bin/hivemq.jar, rw-r--rw-", "bin/hivemq.jar, rw-rw-r--"})
  void jarThatOthersMayWriteIsNotRun(String path, String mode) throws Exception {
    assumeTrue(
        mode.charAt(7) == 'w' || Files.getAttribute(home, "unix:uid").equals(0),
        "only root distrusts its group");
    Files.setPosixFilePermissions(home.resolve(path), PosixFilePermissions.fromString(mode));
    assertThat(examine().lines().get(0)).startsWith("skip").contains("another user can replace");
  }

  @Test
  void jarIsNotRunBesideTheServersKeys() throws Exception {
    Findings findings = new Findings();
    new BrokerChecks(home, environment, clock, machine).run(findings, true);
    assertThat(findings.lines().get(0)).startsWith("skip").contains("the keys in --dir");
  }

  @ParameterizedTest
  @CsvSource({
    "31, ok, none ends before",
    "29, warn, renew it",
    "1, FAULT, renew it now",
    "-1, FAULT, ended at"
  })
  void certificatesThatEndSoonAreFound(int daysLeft, String verdict, String text) throws Exception {
    PrivateCa.Server listener = new PrivateCa("test").issue("edge", "127.0.0.1");
    PrivateFiles.write(home.resolve("conf/edge.jks"), listener.identity().keyStore("hunter2"));
    write(
        "conf/config.xml",
        "<hivemq><tls-tcp-listener><keystore><path>conf/edge.jks</path><password>${ENV:STORE}</password></keystore></tls-tcp-listener></hivemq>");
    environment.put("STORE", "hunter2");
    clock =
        Clock.fixed(
            listener.certificate().getNotAfter().toInstant().minus(Duration.ofDays(daysLeft)),
            ZoneOffset.UTC);

    assertThat(examine().lines())
        .filteredOn(line -> line.contains("certificate"))
        .hasSize(2)
        .allMatch(line -> line.startsWith(verdict) && line.contains(text));

    environment.put("STORE", "hunter3");
    assertThat(examine().lines())
        .anyMatch(line -> line.startsWith("skip") && line.contains("edge.jks does not open"))
        .noneMatch(line -> line.contains("hunter"));
  }

  @Test
  void missingTlsListenerIsFound() throws Exception {
    write("conf/config.xml", "<hivemq><!-- <tls-tcp-listener/> --></hivemq>");
    assertOnlyFault("TLS listener");
  }

  @Test
  void disabledExtensionIsFound() throws Exception {
    write("extensions/propolis/DISABLED", "");
    assertOnlyFault("it is disabled");
  }

  @Test
  void readableOrBrokenConfigurationIsFound() throws Exception {
    Files.setPosixFilePermissions(
        home.resolve(CONFIG), PosixFilePermissions.fromString("rw-r--r--"));
    assertOnlyFault("chmod 600");
    edit("</broker>", "");
    assertOnlyFault("config.xml, line 4");
  }

  private Findings examine() throws CommandException {
    Findings findings = new Findings();
    new BrokerChecks(home, environment, clock, machine).run(findings, false);
    return findings;
  }

  private void assertOnlyFault(String text) throws CommandException {
    Findings findings = examine();
    assertThat(findings.hasFault()).isTrue();
    assertThat(findings.lines())
        .filteredOn(line -> line.startsWith("FAULT"))
        .singleElement()
        .asString()
        .contains(text);
  }

  private void write(String file, String text) throws IOException {
    PrivateFiles.write(home.resolve(file), text);
  }

  private void edit(String old, String replacement) throws IOException {
    write(CONFIG, Files.readString(home.resolve(CONFIG)).replace(old, replacement));
  }

  /** Its manifest leads to those of the real HiveMQ's jars that are {@code included}. */
  private void writeBrokerJar(String version, Predicate<String> included) throws IOException {
    Manifest manifest = new Manifest();
    manifest
        .getMainAttributes()
        .putValue(
            "Class-Path",
            Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> entry.endsWith(".jar") && !entry.matches(".*/propolis-[^/]*"))
                .filter(included)
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("HiveMQ-Version", version);
    ByteArrayOutputStream jar = new ByteArrayOutputStream();
    new JarOutputStream(jar, manifest).close();
    PrivateFiles.write(home.resolve("bin/hivemq.jar"), jar.toByteArray());
  }

  private void startServer(PrivateCa.Server identity) throws Exception {
    char[] password = "test".toCharArray();
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry(
        "server",
        identity.keys().getPrivate(),
        password,
        new Certificate[] {identity.certificate()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    byte[] time =
        TimeAnswer.sign(
            CertifiedSigner.certify(ROOT, SigningKey.generate(), Instant.now().plusSeconds(3600)),
            new byte[TimeAnswer.NONCE_SIZE],
            Instant.now());
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext(
        "/time",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          boolean known =
              HttpsUrl.basicAuthorization("edge", "s$1")
                  .equals(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.sendResponseHeaders(known ? 200 : 401, time.length);
          exchange.getResponseBody().write(time);
          exchange.close();
        });
    server.start();
  }
}

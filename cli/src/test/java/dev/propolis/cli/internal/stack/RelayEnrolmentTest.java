package dev.propolis.cli.internal.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.propolis.adminapi.internal.BrokerApi.Relay;
import dev.propolis.cli.internal.admin.AdminCommand;
import dev.propolis.cli.internal.admin.TeeCommand;
import dev.propolis.cli.internal.install.DoctorCommand;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import dev.propolis.tools.internal.admin.AdminApi;
import dev.propolis.tools.internal.admin.InstalledEndpoints;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.PrivateCa;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.stack.FirstEnrolment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * What {@code tee}, {@code up} and {@code replace-root} ask of a scripted authorization server, and
 * what they say.
 */
class RelayEnrolmentTest {
  private static final String OLD = "o".repeat(42) + "A";
  private static final String NEW = "-" + "n".repeat(41) + "A";
  private static final String PINNED = ",\"device\":{\"public_key\":\"" + OLD + "\"}";

  private final PrintStream stdout = System.out;
  private final PrintStream stderr = System.err;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final List<String> changes = new CopyOnWriteArrayList<>();
  private volatile String enrolled = Json.write(Map.of("public_key", OLD, "back_end", "simulator"));
  private volatile String device = "";
  private HttpsServer server;
  private StackFolder folder;
  private String url;

  @BeforeEach
  void start(@TempDir Path dir) throws Exception {
    PrivateCa ca = new PrivateCa("Test CA");
    PrivateCa.Server tls = ca.issue("Test server", StackFolder.HOST);
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry(
        "server", tls.keys().getPrivate(), new char[0], new Certificate[] {tls.certificate()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    server.createContext("/admin/v1/", this::answer);
    server.start();

    url = "https://" + StackFolder.HOST + ":" + server.getAddress().getPort();
    folder = new StackFolder(dir.resolve("it's"));
    PrivateFiles.write(folder.caFile(), PrivateCa.pem(ca.certificate()));
    PrivateFiles.write(folder.adminToken(), "token");
    PrivateFiles.write(
        folder.description(),
        Json.write(
            Map.of("as_url", url, "broker_pid", ProcessHandle.current().pid(), "relay_key", NEW)));
    System.setOut(new PrintStream(printed, true, UTF_8));
    System.setErr(System.out);
  }

  @AfterEach
  void stop() {
    System.setOut(stdout);
    System.setErr(stderr);
    server.stop(0);
  }

  @Test
  void showSaysWhenAnotherRelayRuns() {
    assertThat(tee(0, "show"))
        .contains("enrolled: " + OLD + " (simulator)", "running: " + NEW, "do not match");
    assertThat(tee(0, "show", "--audience", "other"))
        .isEqualTo("enrolled: " + OLD + " (simulator)\n");
  }

  @Test
  void anotherDeviceIsNamedEvenWhileANewRootLeavesNoRelay() throws Exception {
    enrolled = "null";
    device =
        PINNED
            + ",\"reported\":"
            + Json.write(
                Map.of(
                    "device_key",
                    NEW,
                    "relay_key",
                    NEW,
                    "back_end",
                    "optee",
                    "other_device",
                    true));

    assertThat(tee(0, "show")).contains("WARNING: the broker has reported another device");
    assertThat(doctorsVerdictOnTheTee()).startsWith("FAULT").contains("suspect its host");
  }

  @Test
  void doctorWantsAPinnedDeviceAndNeverAdvisesEnrollingBesideOne() throws Exception {
    enrolled = Json.write(Map.of("public_key", OLD, "back_end", "optee"));
    assertThat(doctorsVerdictOnTheTee()).startsWith("FAULT").contains("has pinned no device");

    device = PINNED;
    assertThat(doctorsVerdictOnTheTee()).startsWith("ok");

    enrolled = "null";
    assertThat(doctorsVerdictOnTheTee()).startsWith("FAULT").contains("restart it");
  }

  @Test
  void replacingTheDeviceMustBeConfirmedTakesAKeyWithAHyphenAndSaysWhatIsLost() {
    assertThat(tee(1, "replace-device", NEW, "--back-end", "optee"))
        .contains("hostile host", "add --trust-new-device");
    assertThat(changes).isEmpty();

    assertThat(
            tee(
                0,
                "--audience",
                "other",
                "replace-device",
                NEW,
                "--back-end",
                "optee-development",
                "--trust-new-device"))
        .contains("replaced: " + OLD, "can never open again", "re-key by themselves");

    assertThat(changes)
        .singleElement()
        .asString()
        .contains("/brokers/other/tee", NEW, "optee-development", "\"replace_device\":true");
  }

  @Test
  void aNewBackEndForTheSameKeyLosesNothing() {
    assertThat(tee(0, "replace", OLD, "--back-end", "optee"))
        .contains("still open")
        .doesNotContain("never");
    assertThat(changes).singleElement().asString().contains("\"replace_device\":false");
  }

  @Test
  void aFirstRelayIsEnrolledAndNotReplaced() {
    enrolled = "null";

    assertThat(tee(1, "replace", NEW, "--back-end", "optee")).contains("use `tee enrol`");
    assertThat(tee(0, "enrol", NEW, "--back-end", "optee"))
        .isEqualTo("enrolled: " + NEW + " (optee)\n");

    assertThat(changes)
        .singleElement()
        .asString()
        .contains("/brokers/broker/tee", NEW, "\"replace\":false");
  }

  @Test
  void badArgumentsChangeNothing() {
    assertThat(tee(2, "replace", NEW, "--back-end", "sgx")).contains("must be simulator");
    assertThat(tee(2, "replace", NEW)).contains("--back-end");
    tee(1, "replace", NEW, "--back-end", "optee", "--audience", "other/tee?");

    assertThat(changes).isEmpty();
  }

  @Test
  void upLeavesAnotherRelayEnrolledAndNamesTheCommand() throws Exception {
    FirstEnrolment.enrolOrWarn(AdminApi.at(url, folder), folder, new Relay(NEW, TeeKind.SIMULATOR));

    assertThat(changes).isEmpty();
    assertThat(printed.toString(UTF_8))
        .contains(
            "./propolis tee --dir '"
                + folder.root().getParent()
                + "/it'\\''s' replace-device "
                + NEW
                + " --back-end simulator --trust-new-device\n");
  }

  @Test
  void theRootIsReplacedOnlyWhenConfirmedAndTheStacksBrokerFollows() throws Exception {
    Path config = folder.brokerHome().resolve("extensions/propolis/conf/config.xml");
    PrivateFiles.write(config, "<root-key>" + OLD + "</root-key><secret>kept</secret>");

    assertThat(run(new AdminCommand(), 1, "keys", "replace-root"))
        .contains("add --lose-sealed-messages");
    assertThat(changes).isEmpty();

    assertThat(run(new AdminCommand(), 0, "keys", "replace-root", "--lose-sealed-messages"))
        .startsWith(NEW + "\n")
        .contains(
            "(broker, other)", "<root-key>" + NEW + "</root-key>", "pinned device then enrols");
    assertThat(changes)
        .containsExactly("/admin/v1/keys/replace-root {\"old_root_key\":\"" + OLD + "\"}");
    assertThat(config).hasContent("<root-key>" + NEW + "</root-key><secret>kept</secret>");
  }

  /** The status is 1 in any case, since the broker is on the server's machine. */
  private String doctorsVerdictOnTheTee() throws Exception {
    InstalledEndpoints.create(folder, HttpsUrl.parse(url));
    InstalledEndpoints.open(folder).addBroker("edge", StackFolder.HOST, 8883, "", false);
    return run(new DoctorCommand(), 1)
        .lines()
        .filter(line -> line.contains("enrolled TEE of edge"))
        .findFirst()
        .orElseThrow();
  }

  private String tee(int status, String... arguments) {
    return run(new TeeCommand(), status, arguments);
  }

  private String run(Object command, int status, String... arguments) {
    printed.reset();
    int actual =
        new CommandLine(command)
            .execute(
                Stream.concat(Stream.of("--dir", folder.root().toString()), Stream.of(arguments))
                    .toArray(String[]::new));
    assertThat(actual).as(printed.toString(UTF_8)).isEqualTo(status);
    return printed.toString(UTF_8);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!exchange.getRequestMethod().equals("GET")) {
        changes.add(
            exchange.getRequestURI()
                + " "
                + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      }
      String json =
          switch (exchange.getRequestURI().getPath()) {
            case "/admin/v1/root" -> Json.write(Map.of("root_key", OLD));
            case "/admin/v1/keys/replace-root" ->
                Json.write(Map.of("root_key", NEW, "brokers", List.of("broker", "other")));
            default -> "{\"audience\":\"broker\",\"tee\":" + enrolled + device + "}";
          };
      byte[] body = json.getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}

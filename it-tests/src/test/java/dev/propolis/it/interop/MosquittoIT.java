package dev.propolis.it.interop;

import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.it.interop.StockDevice.Route;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Unmodified Mosquitto clients, on the routes of {@code docs/clients-and-queries/stock-clients.md}.
 */
@ExtendWith(SharedStack.class)
class MosquittoIT {
  private static final List<String> VERSIONS = List.of("5", "311");
  private static final String LOGIN = "\"${LOGIN[@]}\"";

  /** Mosquitto's words for a refused CONNECT on MQTT 5 and on 3.1.1. */
  private static final String CONNECT_REFUSED = "(?i)connection (error|refused).*not authori[sz]ed";

  private static TestStack stack;
  private static Principal sensor;

  @TempDir Path folder;

  @Retention(RetentionPolicy.RUNTIME)
  @CsvSource({"CERTIFICATE,5", "CERTIFICATE,311", "PSK,5", "PSK,311"})
  private @interface EveryRouteAndVersion {}

  @BeforeAll
  static void addClient(TestStack shared) throws Exception {
    stack = shared;
    stack.api("PUT", "/protections", "filter", "stock/e2e/#", "level", "e2e");
    sensor = stack.add("stock-sensor", "stock/#", "sealed/stock/#");
  }

  @ParameterizedTest
  @EveryRouteAndVersion
  void messagesFlowOnPlainTopics(Route route, String version) throws Exception {
    StockDevice device = new StockDevice(sensor, route, folder);

    Program.Result result =
        device.pasteWith("MQTT=" + version, "Publish and subscribe with Mosquitto");

    assertThat(result.stdout()).isEqualTo("hello\n");
  }

  @Test
  void aTokenIsRefusedWithAnotherCertificateOrWithNone() throws Exception {
    StockDevice device = new StockDevice(sensor, Route.CERTIFICATE, folder);
    assertThat(publish(device, "5", LOGIN, device.topic())).isEmpty();
    device.paste(StockDevice.NEW_CERTIFICATE);

    for (String version : VERSIONS) {
      for (String login : List.of(LOGIN, "--cafile \"$CA\" -u ace -P $TOKEN")) {
        assertThat(publish(device, version, login, device.topic()))
            .containsPattern(CONNECT_REFUSED);
      }
    }
  }

  @Test
  void aWrongKeyOrATokenThatWasNeverUploadedIsRefused() throws Exception {
    StockDevice device = new StockDevice(sensor, Route.PSK, folder);
    String wrongKey = LOGIN + " --psk " + "5a".repeat(32);
    for (String version : VERSIONS) {
      assertThat(publish(device, version, wrongKey, device.topic())).contains("TLS error");
    }

    device.paste(StockDevice.NEW_KEY);
    for (String version : VERSIONS) {
      assertThat(publish(device, version, LOGIN, device.topic())).contains("TLS error");
    }
  }

  @Test
  void aPreSharedKeyGivesNoOtherClientsIdentifierAndNoHandshakeOnceRevoked() throws Exception {
    Principal owner = stack.add("stock-keyed", "stock/#");
    StockDevice device = new StockDevice(owner, Route.PSK, folder);

    assertThat(publish(device, "5", LOGIN + " -i stock-sensor", device.topic()))
        .containsPattern(CONNECT_REFUSED);

    owner.revoke();
    stack.awaitFeed();
    assertThat(publish(device, "5", LOGIN, device.topic())).contains("TLS error");
  }

  @Test
  void theManualsOptionsRefuseAServerWithoutTheKey() throws Exception {
    StockDevice device = new StockDevice(sensor, Route.PSK, folder);
    device.paste(StockDevice.NEW_CERTIFICATE);

    try (Program impostor =
        device.start(
            "exec openssl s_server -accept 127.0.0.1:0 -cert device.pem -key device-key.pem")) {
      String banner = impostor.awaitOutput("ACCEPT 127.0.0.1:").stdout();
      String port = banner.substring(banner.lastIndexOf(':') + 1).strip();

      assertThat(publish(device, "5", LOGIN + " -p " + port, device.topic())).contains("TLS error");
      impostor.awaitOutput("no shared cipher");
    }
  }

  @ParameterizedTest
  @EveryRouteAndVersion
  void sealedTopicsCanBeNeitherWrittenNorRead(Route route, String version) throws Exception {
    StockDevice device = new StockDevice(sensor, route, folder);
    String sealed = "sealed/" + device.topic();

    assertThat(publish(device, version, LOGIN, sealed))
        .contains(version.equals("5") ? "Payload format invalid" : "connection was lost");

    try (PropolisClient insider = sensor.connect();
        Program subscriber =
            device.mosquitto("sub", version, LOGIN + " -d -v -C 1 -t $TOPIC -t " + sealed)) {
      subscriber.awaitOutput("Subscribed (mid: 1): 0, " + (version.equals("5") ? 0x87 : 0x80));
      insider.publish(Message.builder(sealed).qos(Qos.AT_LEAST_ONCE).payload(utf8("x")).build());
      insider.publish(
          Message.builder(device.topic()).qos(Qos.AT_LEAST_ONCE).payload(utf8("plain")).build());

      assertThat(subscriber.finish(Program.PATIENCE).succeeded().stdout())
          .contains(device.topic() + " plain")
          .doesNotContain(sealed + " x");
    }
  }

  @ParameterizedTest
  @EveryRouteAndVersion
  void e2eTopicsCanBeNeitherWrittenNorRead(Route route, String version) throws Exception {
    StockDevice device = new StockDevice(sensor, route, folder);

    assertThat(publish(device, version, LOGIN, "stock/e2e/a"))
        .contains(version.equals("5") ? "Payload format invalid" : "connection was lost");
    try (Program subscriber =
        device.mosquitto("sub", version, LOGIN + " -d -t 'stock/#' -t 'stock/e2e/#'")) {
      subscriber.awaitOutput("Subscribed (mid: 1): 0, " + (version.equals("5") ? 0x87 : 0x80));
    }
  }

  /** One client on both routes and both versions at once, since each admin command is slow. */
  @Test
  void aRevokedDeviceIsDisconnectedAndStaysOut() throws Exception {
    Principal stolen = stack.add("stock-stolen", "stock/#");
    List<StockDevice> devices = new ArrayList<>();
    List<Program> subscribers = new ArrayList<>();
    try {
      for (Route route : Route.values()) {
        Path own = Files.createDirectory(folder.resolve(route.name()));
        StockDevice device = new StockDevice(stolen, route, own);
        devices.add(device);
        for (String version : VERSIONS) {
          String arguments = LOGIN + " -d -t $TOPIC -i $NAME:" + route + version;
          subscribers.add(device.mosquitto("sub", version, arguments));
        }
      }
      for (Program subscriber : subscribers) {
        subscriber.awaitOutput("Subscribed (mid: 1): 0");
      }

      stack.admin("client", "revoke", stolen.name()).succeeded();

      // It would reconnect for ever, so it ends only if it is both dropped and refused.
      for (Program subscriber : subscribers) {
        assertThat(subscriber.finish(Program.PATIENCE).stdout()).containsOnlyOnce("Subscribed");
      }
    } finally {
      for (Program subscriber : subscribers) {
        subscriber.close();
      }
    }
    for (StockDevice device : devices) {
      for (String version : VERSIONS) {
        assertThat(publish(device, version, LOGIN, device.topic()))
            .containsPattern(CONNECT_REFUSED + "|TLS error");
      }
    }
  }

  /** Returns the tool's complaints. Its status is 0 even after a refusal on MQTT 5. */
  private static String publish(StockDevice device, String version, String login, String topic)
      throws Exception {
    try (Program publisher = device.mosquitto("pub", version, login + " -q 1 -m x -t " + topic)) {
      return publisher.finish(Program.PATIENCE).stderr();
    }
  }
}

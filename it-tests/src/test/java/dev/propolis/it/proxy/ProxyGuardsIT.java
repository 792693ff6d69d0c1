package dev.propolis.it.proxy;

import static dev.propolis.it.proxy.LocalDevice.connected;
import static dev.propolis.it.proxy.LocalDevice.login;
import static dev.propolis.it.proxy.LocalDevice.message;
import static dev.propolis.it.proxy.LocalDevice.number;
import static dev.propolis.it.proxy.LocalDevice.properties;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.client.Forwarder;
import dev.propolis.it.e2e.Pki;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.HostileProxy;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.proxy.internal.Proxy;
import dev.propolis.proxy.internal.ProxySettings;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.LoopbackPorts;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttUnsubAckMessage;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Who gets in at the proxy, and what a device can make it hold. */
@ExtendWith(SharedStack.class)
class ProxyGuardsIT {

  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final int LIMIT = 1 << 20;
  private static final int NO_SUBSCRIBERS = 0x10;

  private static TestStack stack;
  private static Principal pump;

  @TempDir Path dir;
  private final List<String> log = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void use(TestStack shared) throws Exception {
    stack = shared;
    pump = stack.add("guarded-pump", "sealed/guarded/#");
  }

  @AfterEach
  void logHasNoSecret() throws IOException {
    assertThat(String.join("\n", log)).doesNotContain(pump.secret(), "guessed", "private");
  }

  @Test
  void loginIsTheDevicesOwnAndNeverTheFiles() throws Exception {
    Principal other = stack.add("guarded-other", "sealed/other");
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty())) {
      assertThat(codeOf(proxy, login(pump, "").username(null).password((byte[]) null)))
          .isEqualTo(0x86);
      assertThat(codeOf(proxy, login(pump, "").password(new byte[0]))).isEqualTo(0x86);
      assertThat(codeOf(proxy, login(other, "").username(pump.name()))).isEqualTo(0x86);
      assertThat(codeOf(proxy, login(pump, "").username("guessed"))).isEqualTo(0x86);
      assertThat(
              codeOf(
                  proxy,
                  login(other, "").username(pump.name()).protocolVersion(MqttVersion.MQTT_3_1_1)))
          .isEqualTo(4);
      try (LocalDevice device = connected(proxy.port(), login(other, ""))) {
        assertThat(device.publish("sealed/guarded/dose", "private", false)).isEqualTo(0x87);
        assertThat(device.publish("sealed/other", "private", false)).isEqualTo(NO_SUBSCRIBERS);
      }
    }
  }

  @Test
  void whatADevicesOwnGrantRefusesIsListedUnderItsNameAndNotTheFiles() throws Exception {
    Principal stray = stack.add("guarded-stray", "sealed/stray");
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), login(stray, ""))) {
      assertThat(device.publish("sealed/guarded/dose", "private", false)).isEqualTo(0x87);

      assertThat(
              await()
                  .atMost(Program.PATIENCE)
                  .until(
                      () -> stack.admin("refusals", "--client", stray.name()).succeeded().stdout(),
                      text -> !text.isEmpty()))
          .contains(
              "by its own grant, says: guarded-stray: publish_refused \"sealed/guarded/dose\", out_of_scope")
          .doesNotContain("private");
    }
  }

  @Test
  void guessesNeitherEndASessionNorLockItsOwnerOut() throws Exception {
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice owner = connected(proxy.port(), login(pump, "one"))) {
      await()
          .atMost(Program.PATIENCE)
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> codeOf(proxy, login(pump, "one").password(Collector.utf8("guessed"))) == 0x9F);

      assertThat(owner.publish("sealed/guarded/dose", "private", false)).isEqualTo(NO_SUBSCRIBERS);
      assertThat(codeOf(proxy, login(pump, "two"))).isZero();
    }
  }

  @Test
  void knownDeviceReconnectsWhileTheServerIsDownAndNoOtherGetsIn() throws Exception {
    try (Forwarder door = new Forwarder(stack.get("as_url"));
        Proxy proxy = gatewayBehind(door)) {
      connected(proxy.port(), login(pump, "")).disconnect();

      door.shut();

      assertThat(codeOf(proxy, login(pump, "").password(Collector.utf8("guessed"))))
          .isEqualTo(0x88);
      try (LocalDevice device = connected(proxy.port(), login(pump, ""))) {
        assertThat(device.publish("sealed/guarded/dose", "private", false))
            .isEqualTo(NO_SUBSCRIBERS);
      }
    }
  }

  @Test
  void secretThatWasResetEndsNoSessionWhileTheServerIsDown() throws Exception {
    Principal owner = stack.add("guarded-reset", "sealed/guarded/#");
    MqttMessageBuilders.ConnectBuilder thief = login(owner, "one");
    try (Forwarder door = new Forwarder(stack.get("as_url"));
        Proxy proxy = gatewayBehind(door)) {
      connected(proxy.port(), thief).disconnect();
      stack.admin("client", "reset-secret", owner.name()).succeeded();
      stack.awaitFeed();
      try (LocalDevice device = connected(proxy.port(), login(owner, "one"))) {
        door.shut();
        assertThat(codeOf(proxy, thief)).isEqualTo(0x88);
        assertThat(device.publish("sealed/guarded/dose", "private", false))
            .isEqualTo(NO_SUBSCRIBERS);
      }
    }
  }

  @Test
  void brokerCannotSteerAPlainMessageToAProtectedSubscription() throws Exception {
    Principal reader = stack.add("guarded-reader", "sealed/guarded/ids", "guarded/weather");
    MqttSubscriptionOption options = MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_MOST_ONCE);
    MqttPropertyType identifier = MqttPropertyType.SUBSCRIPTION_IDENTIFIER;
    try (HostileProxy broker = new HostileProxy(stack);
        Proxy proxy =
            start(
                gatewayFile(stack.get("as_url"), broker.port(), "proof.method=challenge"),
                true,
                null,
                List.of(),
                OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), login(reader, ""))) {
      assertThat(device.subscribe("sealed/guarded/ids", options, number(identifier, 1))).isZero();
      assertThat(device.subscribe("guarded/weather", options, number(identifier, 2))).isZero();

      assertOnlyItsOwnIdentifierArrives(broker, device);
    }
  }

  @Test
  void brokerCannotSteerAMessageInAResumedSessionEither() throws Exception {
    Principal reader = stack.add("guarded-resumer", "sealed/guarded/ids", "guarded/weather");
    MqttSubscriptionOption options = MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_MOST_ONCE);
    MqttPropertyType identifier = MqttPropertyType.SUBSCRIPTION_IDENTIFIER;
    MqttMessageBuilders.ConnectBuilder lasting =
        login(reader, "ids")
            .cleanSession(false)
            .properties(properties(number(MqttPropertyType.SESSION_EXPIRY_INTERVAL, 600)));
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), lasting)) {
      device.subscribe("sealed/guarded/ids", options, number(identifier, 1));
      device.subscribe("guarded/weather", options, number(identifier, 2));
      device.disconnect();
    }
    try (HostileProxy broker = new HostileProxy(stack);
        Proxy proxy =
            start(
                gatewayFile(stack.get("as_url"), broker.port(), "proof.method=challenge"),
                true,
                null,
                List.of(),
                OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), lasting)) {
      assertOnlyItsOwnIdentifierArrives(broker, device);
    }
  }

  @Test
  void deviceCannotSpeakForTheProxy() throws Exception {
    MqttProperties hello =
        properties(new MqttProperties.UserProperty(SealedMqtt.HELLO_PROPERTY, "AAAA"));
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), login(pump, "").properties(hello))) {
      device.send(
          MqttMessageBuilders.unsubscribe()
              .messageId(1)
              .addTopicFilter(ControlTopics.OFFERS + "#")
              .build());
      assertThat(
              ((MqttUnsubAckMessage) device.expect(MqttMessageType.UNSUBACK))
                  .payload()
                  .unsubscribeReasonCodes())
          .containsExactly((short) 0x87);
      assertThat(device.publish("sealed/guarded/dose", "private", false)).isEqualTo(NO_SUBSCRIBERS);
    }
  }

  @Test
  void webPageNeedsItsOriginListedWhereThereIsNoLogin() throws Exception {
    try (Proxy proxy =
        start(
            pump.config(),
            false,
            null,
            List.of("https://Ward.example.org/"),
            OptionalInt.empty())) {
      for (String origin :
          List.of(
              "https://evil.example",
              "null",
              "http://localhost:3000",
              "http://rebound.example:" + proxy.port(),
              "https://ward.example.org.evil.example")) {
        assertThatThrownBy(() -> openWebSocket(proxy, origin))
            .as(origin)
            .cause()
            .isInstanceOfSatisfying(
                WebSocketHandshakeException.class,
                e -> assertThat(e.getResponse().statusCode()).isEqualTo(403));
      }
      for (String origin :
          Arrays.asList("https://ward.example.org", "http://127.0.0.1:" + proxy.port(), null)) {
        assertThat(openWebSocket(proxy, origin))
            .as("CONNACK")
            .isEqualTo(new byte[] {0x20, 2, 0, 0});
      }
      // A page can also post a form whose body is MQTT.
      try (LocalDevice form = new LocalDevice(proxy.port())) {
        form.send(
            "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 14\r\n\r\n".getBytes(UTF_8));
        form.send(connect311());
        assertThat(new String(form.rest(), UTF_8)).startsWith("HTTP/1.1 4");
      }
    }
  }

  @Test
  void anyOtherAddressNeedsTlsAndALogin() throws Exception {
    Pki.Member gateway = new Pki(dir).issue("gateway");
    // It is refused before anything listens.
    List<Object> open =
        List.of("proxy", "--config", pump.config(), "--port", 8883, "--bind", "192.0.2.1");

    Command.run(open.toArray()).failedWith("needs TLS and a login");
    Command.run(
            Stream.concat(
                    open.stream(),
                    Stream.of(
                        "--no-login",
                        "--tls-cert",
                        gateway.certificate(),
                        "--tls-key",
                        gateway.key()))
                .toArray())
        .failedWith("needs TLS and a login");
  }

  @Test
  void portWithTlsTakesNothingElse() throws Exception {
    Pki pki = new Pki(dir);
    Pki.Member gateway = pki.issue("gateway");
    try (Proxy proxy =
            start(
                pump.config(),
                true,
                new ProxySettings.Tls(gateway.certificate(), gateway.key()),
                List.of(),
                OptionalInt.empty());
        LocalDevice secured =
            new LocalDevice(
                PemTrust.context(PemTrust.trustManagers(pki.caFile))
                    .getSocketFactory()
                    .createSocket("127.0.0.1", proxy.port()));
        LocalDevice bare = new LocalDevice(proxy.port())) {
      assertThat(secured.connect(login(pump, "")).connectReturnCode())
          .isEqualTo(MqttConnectReturnCode.CONNECTION_ACCEPTED);

      bare.send(login(pump, "").build());

      assertThat(bare.rest())
          .as("nothing, or a TLS alert")
          .hasSizeLessThan(8)
          .satisfies(bytes -> assertThat(bytes.length == 0 || bytes[0] == 21).isTrue());
    }
  }

  @Test
  void packetsAreLimitedAndThoseOfAStrangerFarMore() throws Exception {
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice device = connected(proxy.port(), login(pump, ""));
        LocalDevice stranger = new LocalDevice(proxy.port())) {
      assertThat(device.publish("sealed/guarded/large", "x".repeat(LIMIT - 100), false))
          .isEqualTo(NO_SUBSCRIBERS);
      // The header of a PUBLISH of 2 MiB on the topic "a".
      device.send(new byte[] {0x30, -128, -128, -128, 1, 0, 1, 'a', 0});
      device.expectDisconnect(0x95);

      MqttProperties padding =
          properties(
              IntStream.range(0, 5)
                  .mapToObj(i -> new MqttProperties.UserProperty("n", "x".repeat(32_000)))
                  .toArray(MqttProperties.MqttProperty<?>[]::new));
      stranger.send(login(pump, "").properties(padding).build());
      stranger.expectClose();
    }
  }

  @Test
  void onlyAPayloadMayBeLarge() throws Exception {
    MqttProperties.MqttProperty<?>[] many =
        Stream.generate(() -> new MqttProperties.UserProperty("", ""))
            .limit(60_000)
            .toArray(MqttProperties.MqttProperty<?>[]::new);
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty())) {
      for (MqttMessage packet :
          List.of(
              message("sealed/guarded/large", "", 1, 1, false, many),
              MqttMessageBuilders.subscribe()
                  .messageId(1)
                  .addSubscription(MqttQoS.AT_MOST_ONCE, "a")
                  .properties(properties(many))
                  .build())) {
        try (LocalDevice device = connected(proxy.port(), login(pump, ""))) {
          device.send(packet);
          device.expectDisconnect(0x95);
        }
      }
      try (LocalDevice device = connected(proxy.port(), login(pump, ""))) {
        // A PUBLISH of six bytes whose properties claim to go on for 512 KiB.
        device.send(new byte[] {0x30, 6, 0, 1, 'a', -128, -128, 32});
        device.expectDisconnect(0x81);
      }
      assertThat(codeOf(proxy, login(pump, "").properties(properties(Arrays.copyOf(many, 257)))))
          .isEqualTo(0x95);
      try (LocalDevice stranger = new LocalDevice(proxy.port())) {
        stranger.send(new byte[] {0x10, -1, -1, -1, -1, 1});
        stranger.expectClose();
      }
    }
  }

  @Test
  void deviceThatBreaksARuleIsClosedWithItsWill() throws Exception {
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        PropolisClient reader = pump.connect()) {
      Collector<ReceivedMessage> got = Collector.subscribe(reader, "sealed/guarded/rules");
      List<Map.Entry<MqttMessage, Integer>> faults =
          List.of(
              Map.entry(login(pump, "").build(), 0x82),
              Map.entry(
                  message("", "private", 0, 0, false, number(MqttPropertyType.TOPIC_ALIAS, 1)),
                  0x82),
              Map.entry(
                  message("a", "private", 0, 0, false, number(MqttPropertyType.TOPIC_ALIAS, 33)),
                  0x94),
              Map.entry(message("a", "private", 1, 0, false), 0x81));
      for (Map.Entry<MqttMessage, Integer> fault : faults) {
        try (LocalDevice device =
            connected(
                proxy.port(),
                login(pump, "")
                    .willFlag(true)
                    .willTopic("sealed/guarded/rules")
                    .willMessage(new byte[0]))) {
          device.send(
              fault.getKey(),
              message("sealed/guarded/rules", "private", 0, 0, false),
              MqttMessage.DISCONNECT);

          device.expectDisconnect(fault.getValue());
          assertThat(got.next().isWill()).isTrue();
        }
      }
    }
  }

  @Test
  void deviceMayHaveAsManyMessagesUnacknowledgedAsItIsToldAndNoMore() throws Exception {
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.empty());
        LocalDevice device = new LocalDevice(proxy.port())) {
      int most =
          (Integer)
              device
                  .connect(login(pump, ""))
                  .properties()
                  .getProperty(MqttPropertyType.RECEIVE_MAXIMUM.value())
                  .value();

      device.send(
          IntStream.rangeClosed(1, most)
              .mapToObj(id -> message("sealed/guarded/many", "", 1, id, false))
              .toArray(MqttMessage[]::new));
      for (int id = 1; id <= most; id++) {
        device.expectReply(MqttMessageType.PUBACK, id);
      }
      device.send(
          IntStream.rangeClosed(1, most + 1)
              .mapToObj(id -> message("sealed/guarded/many", "", 2, id, false))
              .toArray(MqttMessage[]::new));

      MqttMessage answer = device.read();
      while (answer.fixedHeader().messageType() == MqttMessageType.PUBREC) {
        answer = device.read();
      }
      assertThat(((MqttReasonCodeAndPropertiesVariableHeader) answer.variableHeader()).reasonCode())
          .isEqualTo((byte) 0x93);
      // A device answers the packets before DISCONNECT first, which must not fail.
      device.expectClose();
      for (int id = 1; id <= most; id++) {
        device.reply(MqttMessageType.PUBREL, id);
      }
    }
  }

  @Test
  void metricsCountAndNameNoClient() throws Exception {
    int port = LoopbackPorts.reserveAny();
    try (Proxy proxy = start(pump.config(), true, null, List.of(), OptionalInt.of(port));
        LocalDevice device = connected(proxy.port(), login(pump, ""))) {
      device.publish("sealed/guarded/dose", "private", false);

      String metrics =
          HttpClient.newHttpClient()
              .send(
                  HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/metrics"))
                      .build(),
                  HttpResponse.BodyHandlers.ofString())
              .body();

      assertThat(metrics)
          .contains(
              "propolis_proxy_connections 1.0",
              "propolis_proxy_publishes_total{reason_code=\"0x10\"} 1.0")
          .doesNotContain(pump.name());
    }
  }

  private Path gatewayFile(Object serverUrl, int brokerPort, String... more) throws IOException {
    return Files.writeString(
        dir.resolve("gateway.properties"),
        "as.url=%s\nbroker.host=127.0.0.1\nbroker.port=%d\nca.file=%s\ntee.accept-development=true\n%s"
            .formatted(serverUrl, brokerPort, stack.get("ca_file"), String.join("\n", more)));
  }

  private Proxy gatewayBehind(Forwarder door) throws IOException {
    return start(gatewayFile(door.url(), stack.port()), true, null, List.of(), OptionalInt.empty());
  }

  private Proxy start(
      Path config,
      boolean login,
      ProxySettings.Tls tls,
      List<String> origins,
      OptionalInt metricsPort)
      throws IOException {
    return new Proxy(
        new ProxySettings(
            config,
            ANY_PORT,
            login,
            tls,
            origins,
            dir.resolve("sessions"),
            LIMIT,
            metricsPort,
            true,
            Duration.ofSeconds(ProxySettings.DEFAULT_MAX_SILENCE_SECONDS)),
        log::add);
  }

  private static int codeOf(Proxy proxy, MqttMessageBuilders.ConnectBuilder connect)
      throws IOException {
    try (LocalDevice device = new LocalDevice(proxy.port())) {
      return Byte.toUnsignedInt(device.connect(connect).connectReturnCode().byteValue());
    }
  }

  private static byte[] connect311() {
    return new byte[] {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, 0};
  }

  /** Sends CONNECT in two frames, and returns the answer. */
  private static byte[] openWebSocket(Proxy proxy, String origin) throws InterruptedException {
    Collector<byte[]> frames = new Collector<>();
    WebSocket.Builder builder =
        HttpClient.newHttpClient().newWebSocketBuilder().subprotocols("mqtt");
    WebSocket socket =
        (origin == null ? builder : builder.header("Origin", origin))
            .buildAsync(
                URI.create("ws://127.0.0.1:" + proxy.port() + "/mqtt"),
                new WebSocket.Listener() {
                  @Override
                  public CompletionStage<?> onBinary(
                      WebSocket from, ByteBuffer data, boolean last) {
                    frames.accept(Bytes.remainingIn(data));
                    return null;
                  }
                })
            .join();
    socket.sendBinary(ByteBuffer.wrap(connect311(), 0, 5), false).join();
    socket.sendBinary(ByteBuffer.wrap(connect311(), 5, 9), true).join();
    try {
      return frames.next();
    } finally {
      socket.abort();
    }
  }

  private static void assertOnlyItsOwnIdentifierArrives(HostileProxy broker, LocalDevice device)
      throws Exception {
    broker.deliver("guarded/weather", new byte[] {0x0B, 1, 0x0B, 2, 0x0B, 3}, new byte[0], false);

    assertThat(
            device
                .next()
                .variableHeader()
                .properties()
                .getProperties(MqttPropertyType.SUBSCRIPTION_IDENTIFIER.value()))
        .<Object>extracting(each -> each.value())
        .containsExactly(2);
  }
}

package dev.propolis.it.proxy;

import static dev.propolis.it.proxy.LocalDevice.connected;
import static dev.propolis.it.proxy.LocalDevice.lasting;
import static dev.propolis.it.proxy.LocalDevice.login;
import static dev.propolis.it.proxy.LocalDevice.message;
import static dev.propolis.it.proxy.LocalDevice.number;
import static dev.propolis.it.proxy.LocalDevice.properties;
import static dev.propolis.it.proxy.LocalDevice.text;
import static dev.propolis.it.proxy.LocalDevice.userProperties;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBCOMP;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREC;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBREL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.stream.LiveQuery;
import dev.propolis.it.stream.Vitals;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.proxy.internal.Proxy;
import dev.propolis.proxy.internal.ProxySettings;
import dev.propolis.query.WindowResult;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttConnAckVariableHeader;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a device sends reaches the broker, and what the broker sends reaches the device, packet by
 * packet.
 */
@ExtendWith(SharedStack.class)
class PassingThroughIT {

  private static final List<String> LOG = new CopyOnWriteArrayList<>();
  private static TestStack stack;
  private static Principal bed;
  private static Principal nurse;
  private static Proxy proxy;
  private static int port;
  private static Path sessions;

  @BeforeAll
  static void start(TestStack shared, @TempDir Path dir) throws Exception {
    stack = shared;
    stack.api("PUT", "/protections", "filter", "e2e/#", "level", "e2e");
    bed = stack.add("proxied-bed", "plain/#", "sealed/#", "e2e/#");
    nurse = stack.add("proxied-nurse", "plain/#", "sealed/#", "e2e/#");
    stack.awaitFeed();
    proxy =
        new Proxy(
            LocalDevice.proxySettings(Files.copy(bed.config(), dir.resolve("proxy.properties"))),
            LOG::add);
    port = proxy.port();
    sessions = ProxySettings.defaultData(dir.resolve("proxy.properties"));
  }

  @AfterAll
  static void stop() {
    proxy.close();
    assertThat(LOG)
        .noneMatch(
            line ->
                line.contains("forged") || line.contains("unreadable") || line.contains("gap on"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void propertiesArriveAndProvenanceComesOnlyFromAnEnvelope(String level) throws Exception {
    String topic = level + "/properties";
    try (LocalDevice reader = connected(port, login(nurse, ""));
        LocalDevice writer = connected(port, login(bed, ""))) {
      assertThat(
              reader.subscribe(
                  topic,
                  MqttSubscriptionOption.onlyFromQos(MqttQoS.AT_LEAST_ONCE),
                  number(MqttPropertyType.SUBSCRIPTION_IDENTIFIER, 456_789)))
          .isEqualTo(1);

      assertThat(
              writer.publish(
                  topic,
                  "72",
                  false,
                  number(MqttPropertyType.PAYLOAD_FORMAT_INDICATOR, 1),
                  number(MqttPropertyType.PUBLICATION_EXPIRY_INTERVAL, 600),
                  new MqttProperties.StringProperty(
                      MqttPropertyType.CONTENT_TYPE.value(), "text/plain"),
                  new MqttProperties.StringProperty(
                      MqttPropertyType.RESPONSE_TOPIC.value(), level + "/reply"),
                  new MqttProperties.UserProperty("unit", "bpm"),
                  new MqttProperties.UserProperty("propolis-origin", "doctor")))
          .isZero();

      MqttPublishMessage got = reader.next();
      MqttProperties properties = got.variableHeader().properties();
      assertThat(text(got)).isEqualTo("72");
      assertThat(
              Stream.of(
                      MqttPropertyType.PAYLOAD_FORMAT_INDICATOR,
                      MqttPropertyType.CONTENT_TYPE,
                      MqttPropertyType.RESPONSE_TOPIC,
                      MqttPropertyType.SUBSCRIPTION_IDENTIFIER)
                  .<Object>map(type -> properties.getProperty(type.value()).value()))
          .containsExactly(1, "text/plain", level + "/reply", 456_789);
      assertThat(
              (Integer)
                  properties
                      .getProperty(MqttPropertyType.PUBLICATION_EXPIRY_INTERVAL.value())
                      .value())
          .isBetween(1, 600);
      assertThat(
              userProperties(got).stream()
                  .map(pair -> pair.replaceFirst("=20.*Z$", "=TIME"))
                  .toList())
          .isEqualTo(
              level.equals("plain")
                  ? List.of("unit=bpm")
                  : List.of(
                      "unit=bpm",
                      "propolis-level=" + level,
                      "propolis-origin=proxied-bed",
                      "propolis-sent-at=TIME",
                      "propolis-will=false"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed"})
  void publisherThatAvoidsTheProxyCannotClaimAnOrigin(String level) throws Exception {
    try (LocalDevice reader = connected(port, login(nurse, ""));
        PropolisClient forger = bed.connect()) {
      reader.subscribe(level + "/claimed", 0);

      forger.publish(
          Message.builder(level + "/claimed")
              .userProperty("propolis-origin", "doctor")
              .userProperty(" Propolis-Level", "doctor")
              .build());

      assertThat(userProperties(reader.next())).noneMatch(pair -> pair.contains("doctor"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void lastingSessionKeepsWhatTheDeviceHasNotAcknowledged(String level) throws Exception {
    String topic = level + "/lasting";
    try (LocalDevice reader = connected(port, lasting(nurse, topic));
        PropolisClient writer = bed.connect()) {
      reader.subscribe(topic, 1);
      writer.publish(topic, Collector.utf8("acknowledged"));
      writer.publish(topic, Collector.utf8("seen"));
      reader.reply(PUBACK, reader.next().variableHeader().packetId());
      assertThat(text(reader.next())).isEqualTo("seen");
      reader.disconnect();
      writer.publish(topic, Collector.utf8("queued"));
    }

    try (LocalDevice reader = new LocalDevice(port)) {
      assertThat(reader.connect(lasting(nurse, topic)).isSessionPresent()).isTrue();
      MqttPublishMessage again = reader.next();
      reader.reply(PUBACK, again.variableHeader().packetId());
      assertThat(List.of(text(again), text(reader.next()))).containsExactly("seen", "queued");
      assertThat(again.fixedHeader().isDup()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void qos2IsExactlyOnceThoughTheProxyForgetsEverything(String level) throws Exception {
    String topic = level + "/once";
    try (PropolisClient reader = nurse.connect()) {
      Collector<ReceivedMessage> got = Collector.subscribe(reader, topic);
      try (LocalDevice writer = connected(port, lasting(bed, topic))) {
        writer.send(message(topic, "dose", 2, 7, false));
        writer.expectReply(PUBREC, 7);
      }

      try (LocalDevice writer = connected(port, lasting(bed, topic))) {
        for (String text : List.of("dose", "next dose")) {
          writer.send(message(topic, text, 2, 7, false));
          writer.expectReply(PUBREC, 7);
          writer.reply(PUBREL, 7);
          writer.expectReply(PUBCOMP, 7);
        }
      }

      assertThat(Stream.of(got.next(), got.next()).map(Collector::text))
          .containsExactly("dose", "next dose");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void shareGroupAndOwnSubscriptionEachBringTheMessage(String level) throws Exception {
    String topic = level + "/twice";
    try (LocalDevice reader = connected(port, login(nurse, ""));
        LocalDevice writer = connected(port, login(bed, ""))) {
      reader.subscribe(topic, 0);
      reader.subscribe("$share/desks/" + topic, 0);

      writer.publish(topic, "72", false);

      assertThat(List.of(text(reader.next()), text(reader.next()))).containsExactly("72", "72");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sealed", "e2e"})
  void repeatAtQos2ThatTheBrokerDropsLeavesNoGap(String level) throws Exception {
    String topic = level + "/repeated";
    MqttPublishMessage dose = message(topic, "dose", 2, 7, false);
    try (LocalDevice reader = connected(port, login(nurse, ""))) {
      reader.subscribe(topic, 0);
      try (LocalDevice writer = connected(port, lasting(bed, topic))) {
        writer.send(dose);
        writer.expectReply(PUBREC, 7);
      }
      assertThat(text(reader.next())).isEqualTo("dose");
      try (LocalDevice writer = connected(port, lasting(bed, topic))) {
        writer.publish(topic, "before", false);
        assertThat(text(reader.next())).isEqualTo("before");
        writer.send(
            new MqttPublishMessage(
                new MqttFixedHeader(MqttMessageType.PUBLISH, true, MqttQoS.EXACTLY_ONCE, false, 0),
                dose.variableHeader(),
                Unpooled.copiedBuffer("dose", UTF_8)));
        writer.expectReply(PUBREC, 7);
        writer.publish(topic, "after", false);
        assertThat(text(reader.next())).isEqualTo("after");
      }
    }

    // Events are logged a moment after their message, so the class checks this again at its end.
    assertThat(LOG).noneMatch(line -> line.contains("gap on"));
  }

  @Test
  void repeatAtQos2AfterABrokenConnectionIsOneEventOfAQuery() throws Exception {
    try (LiveQuery query = new LiveQuery(stack, "repeat")) {
      Principal source = query.addSource("a");
      String topic = query.topicOf(source.name());
      query.deploy(
          Vitals.sql(
              query.topicOf("+"),
              "SELECT hr FROM vitals GROUP BY TUMBLINGWINDOW(ss, 1) ORDER BY hr"));
      long time = System.currentTimeMillis();
      try (LocalDevice writer = connected(port, lasting(source, "repeat"))) {
        writer.send(message(topic, "{\"hr\":1}", 2, 7, false));
        writer.expectReply(PUBREC, 7);
      }
      try (LocalDevice writer = connected(port, lasting(source, "repeat"))) {
        writer.send(message(topic, "{\"hr\":1}", 2, 7, false));
        writer.expectReply(PUBREC, 7);
        writer.reply(PUBREL, 7);
        writer.expectReply(PUBCOMP, 7);
        writer.publish(topic, "{\"hr\":2}", false);

        List<Object> events = new ArrayList<>();
        for (; !events.contains(2L); time += 1000) {
          WindowResult result = query.resultAt(time);
          assertThat(result.status()).isEqualTo(WindowResult.Status.COMPLETE);
          assertThat(result.leftOut()).isEmpty();
          result.rows().forEach(row -> events.add(((Number) row.values().get(0)).longValue()));
        }
        assertThat(events).containsExactly(1L, 2L);
      }
    }
  }

  @Test
  void deliveryAtQos2IsReleasedOnTheNextConnection() throws Exception {
    int id;
    try (LocalDevice reader = connected(port, lasting(nurse, "released"));
        PropolisClient writer = bed.connect()) {
      reader.subscribe("sealed/released", 2);
      writer.publish(Message.builder("sealed/released").qos(Qos.EXACTLY_ONCE).build());
      id = reader.next().variableHeader().packetId();
      reader.reply(PUBREC, id);
      reader.expectReply(PUBREL, id);
    }

    try (LocalDevice reader = connected(port, lasting(nurse, "released"))) {
      reader.expectReply(PUBREL, id);
      reader.reply(PUBCOMP, id);
      reader.disconnect();
    }
    try (LocalDevice reader = connected(port, lasting(nurse, "released"));
        PropolisClient writer = bed.connect()) {
      writer.publish("sealed/released", Collector.utf8("next"));
      assertThat(text(reader.next())).isEqualTo("next");
    }
  }

  @Test
  void burstAtQos2BeyondTheBrokersQuotaArrivesOnceAndInOrder() throws Exception {
    int count = 600;
    try (PropolisClient reader = nurse.connect()) {
      Collector<ReceivedMessage> got = Collector.subscribe(reader, "sealed/burst");
      try (LocalDevice writer = connected(port, lasting(bed, "burst"))) {
        writer.send(
            IntStream.rangeClosed(1, count)
                .mapToObj(id -> message("sealed/burst", "" + id, 2, id, false))
                .toArray(MqttMessage[]::new));
        for (int id = 1; id <= 100; id++) {
          writer.expectReply(PUBREC, id);
        }
        // The broker takes ten at a time, so it has forgotten the first. The proxy must remember
        // it.
        writer.send(message("sealed/burst", "1", 2, 1, false));
        for (int id = 1; id <= count; id++) {
          assertThat(Collector.text(got.next())).isEqualTo("" + id);
          if (id == 100) {
            writer.send(MqttMessage.DISCONNECT);
          }
        }
      }

      try (LocalDevice writer = connected(port, lasting(bed, "burst"))) {
        writer.send(message("sealed/burst", "2", 2, 2, false));
        writer.expectReply(PUBREC, 2);
        writer.reply(PUBREL, 2);
        writer.expectReply(PUBCOMP, 2);
        writer.send(message("sealed/burst", "new", 2, 2, false));
        assertThat(Collector.text(got.next())).isEqualTo("new");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed", "e2e"})
  void whatADeviceSendsBeforeItVanishesArrivesAndSoDoesItsWill(String level) throws Exception {
    try (PropolisClient reader = nurse.connect()) {
      Collector<ReceivedMessage> got = new Collector<>();
      reader.subscribe(level + "/vanishing", Qos.AT_MOST_ONCE, got);
      reader.subscribe("sealed/vanishing-" + level, Qos.AT_MOST_ONCE, got);
      try (LocalDevice writer = new LocalDevice(port)) {
        writer.connect(
            login(bed, "")
                .willFlag(true)
                .willTopic("sealed/vanishing-" + level)
                .willMessage(Collector.utf8("offline")));
        writer.send(
            IntStream.range(0, 50)
                .mapToObj(i -> message(level + "/vanishing", "" + i, 0, 0, false))
                .toArray(MqttMessage[]::new));
      }

      List<ReceivedMessage> all = new ArrayList<>();
      while (all.size() < 51) {
        all.add(got.next());
      }
      assertThat(all.stream().filter(each -> !each.isWill()).map(Collector::text))
          .containsExactlyElementsOf(IntStream.range(0, 50).mapToObj(i -> "" + i).toList());
      assertThat(all)
          .filteredOn(ReceivedMessage::isWill)
          .extracting(Collector::text)
          .containsExactly("offline");
    }
  }

  @Test
  void packetsMayFollowConnectAtOnceAndAGoodbyeDiscardsTheWill() throws Exception {
    try (PropolisClient reader = nurse.connect();
        LocalDevice writer = new LocalDevice(port)) {
      Collector<ReceivedMessage> got = Collector.subscribe(reader, "sealed/hasty");

      writer.send(
          login(bed, "")
              .willFlag(true)
              .willTopic("sealed/hasty")
              .willMessage(Collector.utf8("offline"))
              .build(),
          message("sealed/hasty", "first", 0, 0, false),
          MqttMessage.DISCONNECT);
      writer.expect(MqttMessageType.CONNACK);
      writer.expectClose();
      assertThat(Collector.text(got.next())).isEqualTo("first");
      reader.publish("sealed/hasty", Collector.utf8("last"));

      assertThat(Collector.text(got.next())).isEqualTo("last");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "sealed"})
  void retainFlagIsKeptAsPublishedAndNoLocalHolds(String level) throws Exception {
    String topic = level + "/as-published";
    try (LocalDevice reader = connected(port, login(nurse, ""));
        LocalDevice writer = connected(port, login(bed, ""))) {
      writer.publish(topic, "stored", true);
      reader.subscribe(
          topic,
          new MqttSubscriptionOption(
              MqttQoS.AT_MOST_ONCE,
              true,
              true,
              MqttSubscriptionOption.RetainedHandlingPolicy.SEND_AT_SUBSCRIBE));
      assertThat(text(reader.next())).isEqualTo("stored");
      reader.publish(topic, "own", false);

      for (String text : List.of("flagged 1", "live 2", "flagged 3", "flagged 4")) {
        writer.publish(topic, text, text.startsWith("flagged"));
        MqttPublishMessage got = reader.next();
        assertThat(text(got)).isEqualTo(text);
        assertThat(got.fixedHeader().isRetain()).isEqualTo(text.startsWith("flagged"));
      }
      writer.publish(topic, "", true);
    }
  }

  @Test
  void refusalsHaveTheirReasonCodes() throws Exception {
    try (LocalDevice device = connected(port, login(bed, ""))) {
      assertThat(device.publish("elsewhere", "x", false)).isEqualTo(0x87);
      assertThat(device.publish("e2e/retained", "x", true)).isEqualTo(0x83);
      assertThat(device.subscribe("elsewhere", 1)).isEqualTo(0x87);
      assertThat(device.subscribe("plain/#/x", 1)).isEqualTo(0x8F);
      assertThat(device.subscribe("propolis-e2e/offers/+", 1)).isEqualTo(0x87);
      device.send(message("elsewhere", "x", 0, 0, false));
      device.expectDisconnect(0x87);
    }
    try (LocalDevice old =
        connected(port, login(bed, "").protocolVersion(MqttVersion.MQTT_3_1_1))) {
      assertThat(old.subscribe("elsewhere", 1)).isEqualTo(0x80);
      old.send(message("elsewhere", "x", 1, 1, false));
      old.expectClose();
    }
    try (LocalDevice device = new LocalDevice(port)) {
      MqttConnAckVariableHeader answer =
          device.connect(
              login(bed, "").willFlag(true).willTopic("e2e/will").willMessage(new byte[0]));
      assertThat(
              answer
                  .properties()
                  .getProperty(MqttPropertyType.REASON_STRING.value())
                  .value()
                  .toString())
          .contains("use a sealed topic");
    }
  }

  @Test
  void clientIdentifiersAreEachClientsOwn() throws Exception {
    List<String> ids =
        List.of("a b", "a%20b", "ward/#/+", "Küche:1", "x".repeat(300), "x".repeat(301));
    List<LocalDevice> devices = new ArrayList<>();
    for (String id : ids) {
      devices.add(connected(port, login(bed, id)));
      devices.add(connected(port, login(nurse, id)));
    }
    for (LocalDevice device : devices) {
      assertThat(device.subscribe("e2e/ids", 0)).isZero();
    }

    try (LocalDevice successor = connected(port, login(bed, "a b"))) {
      devices.get(0).expectDisconnect(0x8E);
      successor.publish("e2e/ids", "still there", false);
      for (LocalDevice device : devices.subList(1, devices.size())) {
        assertThat(text(device.next())).isEqualTo("still there");
      }
    } finally {
      for (LocalDevice device : devices) {
        device.close();
      }
    }
  }

  @Test
  void smallDeviceGetsAMessageWithoutProvenanceAndNoneThatIsTooLarge() throws Exception {
    try (LocalDevice small =
            connected(
                port,
                login(nurse, "")
                    .properties(properties(number(MqttPropertyType.MAXIMUM_PACKET_SIZE, 64))));
        LocalDevice writer = connected(port, login(bed, ""))) {
      small.subscribe("sealed/small", 1);

      // The header, the topic, the Packet Identifier and the properties' length take 19 bytes.
      writer.publish("sealed/small", "x".repeat(46), false);
      writer.publish("sealed/small", "x".repeat(45), false);

      MqttPublishMessage got = small.next();
      assertThat(text(got)).hasSize(45);
      assertThat(got.fixedHeader().remainingLength()).isEqualTo(62);
    }
  }

  @Test
  void largeRetainedMessagesFollowASubscribeWithSeveralFilters() throws Exception {
    List<String> topics = List.of("sealed/large/1", "plain/large/2", "sealed/large/3");
    try (LocalDevice writer = connected(port, login(bed, ""));
        LocalDevice reader = connected(port, login(nurse, ""))) {
      MqttMessageBuilders.SubscribeBuilder subscribe = MqttMessageBuilders.subscribe().messageId(1);
      for (String topic : topics) {
        writer.publish(topic, "x".repeat(1 << 20), true);
        subscribe.addSubscription(MqttQoS.AT_LEAST_ONCE, topic);
      }

      reader.send(subscribe.build());

      List<Integer> sizes = new ArrayList<>();
      for (int packet = 0; packet <= topics.size(); packet++) {
        if (reader.read() instanceof MqttPublishMessage message) {
          sizes.add(text(message).length());
          reader.reply(PUBACK, message.variableHeader().packetId());
        }
      }
      assertThat(sizes).containsExactly(1 << 20, 1 << 20, 1 << 20);
      for (String topic : topics) {
        writer.publish(topic, "", true);
      }
    }
  }

  @Test
  void silentDeviceIsClosedAndItsWillPublished() throws Exception {
    try (PropolisClient reader = nurse.connect()) {
      Collector<ReceivedMessage> got = Collector.subscribe(reader, "sealed/silent");

      try (LocalDevice silent =
          connected(
              port,
              login(bed, "")
                  .keepAlive(1)
                  .willFlag(true)
                  .willTopic("sealed/silent")
                  .willMessage(new byte[0]))) {
        silent.expectDisconnect(0x8D);
      }

      assertThat(got.next().isWill()).isTrue();
    }
  }

  @Test
  void revocationClosesTheLocalConnection() throws Exception {
    Principal stolen = stack.add("proxied-stolen", "sealed/#");
    try (LocalDevice device = connected(port, login(stolen, ""))) {
      stolen.revoke();

      device.expectDisconnect(0x87);
    }
    try (LocalDevice device = new LocalDevice(port)) {
      assertThat(device.connect(login(stolen, "")).connectReturnCode())
          .isEqualTo(MqttConnectReturnCode.CONNECTION_REFUSED_BAD_USERNAME_OR_PASSWORD);
    }
  }

  @Test
  void suspendedDeviceIsDisconnectedAndLogsInAgainOnceItIsResumed() throws Exception {
    Principal paused = stack.add("proxied-paused", "sealed/#");
    try (LocalDevice device = connected(port, login(paused, ""))) {
      stack.api("POST", paused.route() + "/suspend");

      device.expectDisconnect(0x87);
    }
    try (LocalDevice device = new LocalDevice(port)) {
      assertThat(device.connect(login(paused, "")).connectReturnCode())
          .isNotEqualTo(MqttConnectReturnCode.CONNECTION_ACCEPTED);
    }

    stack.api("POST", paused.route() + "/resume");

    connected(port, login(paused, "")).close();
  }

  @Test
  void replacedDeviceFindsNeitherTheSessionNorTheKeysOfTheOldOne() throws Exception {
    Principal swapped = stack.add("proxied-swapped", "e2e/swapped");
    try (LocalDevice old = connected(port, LocalDevice.lasting(swapped, "s"))) {
      assertThat(old.subscribe("e2e/swapped", 1)).isOne();
      old.disconnect();
    }
    long before = countSessions();

    stack.admin("client", "replace", swapped.name()).succeeded();

    try (LocalDevice next = new LocalDevice(port)) {
      MqttConnAckVariableHeader answer = next.connect(LocalDevice.lasting(swapped, "s"));
      assertThat(answer.connectReturnCode()).isEqualTo(MqttConnectReturnCode.CONNECTION_ACCEPTED);
      assertThat(answer.isSessionPresent()).isFalse();
      assertThat(countSessions()).isEqualTo(before + 1);
    }
  }

  private static long countSessions() throws IOException {
    try (Stream<Path> folders = Files.list(sessions)) {
      return folders.count();
    }
  }
}

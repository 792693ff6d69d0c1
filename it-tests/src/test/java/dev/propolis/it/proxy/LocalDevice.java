package dev.propolis.it.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.proxy.internal.ProxySettings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttConnAckVariableHeader;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** A client of the proxy that sends and expects single packets, and does nothing by itself. */
final class LocalDevice implements AutoCloseable {

  private final Socket socket;
  private final EmbeddedChannel codec =
      new EmbeddedChannel(MqttEncoder.INSTANCE, new MqttDecoder(1 << 28));

  LocalDevice(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  LocalDevice(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout((int) Program.PATIENCE.toMillis());
    socket.setTcpNoDelay(true);
  }

  /** Starts a CONNECT of MQTT 5 for a clean session. */
  static MqttMessageBuilders.ConnectBuilder login(Principal client, String clientId)
      throws IOException {
    return MqttMessageBuilders.connect()
        .protocolVersion(MqttVersion.MQTT_5)
        .clientId(clientId)
        .cleanSession(true)
        .username(client.name())
        .password(client.secret().getBytes(UTF_8));
  }

  /** Starts a CONNECT of MQTT 3.1.1 for a lasting session. */
  static MqttMessageBuilders.ConnectBuilder lasting(Principal client, String clientId)
      throws IOException {
    return login(client, clientId).protocolVersion(MqttVersion.MQTT_3_1_1).cleanSession(false);
  }

  static LocalDevice connected(int port, MqttMessageBuilders.ConnectBuilder connect)
      throws IOException {
    LocalDevice device = new LocalDevice(port);
    MqttConnAckVariableHeader answer = device.connect(connect);
    assertThat(answer.connectReturnCode())
        .as("%s", answer.properties().listAll())
        .isEqualTo(MqttConnectReturnCode.CONNECTION_ACCEPTED);
    return device;
  }

  static MqttProperties properties(MqttProperties.MqttProperty<?>... all) {
    MqttProperties properties = new MqttProperties();
    Stream.of(all).forEach(properties::add);
    return properties;
  }

  static MqttProperties.IntegerProperty number(MqttPropertyType type, int value) {
    return new MqttProperties.IntegerProperty(type.value(), value);
  }

  static MqttPublishMessage message(
      String topic,
      String text,
      int qos,
      int id,
      boolean retain,
      MqttProperties.MqttProperty<?>... properties) {
    return new MqttPublishMessage(
        new MqttFixedHeader(MqttMessageType.PUBLISH, false, MqttQoS.valueOf(qos), retain, 0),
        new MqttPublishVariableHeader(topic, id, properties(properties)),
        Unpooled.copiedBuffer(text, UTF_8));
  }

  static String text(MqttPublishMessage message) {
    return message.payload().toString(UTF_8);
  }

  static List<String> userProperties(MqttPublishMessage message) {
    return message
        .variableHeader()
        .properties()
        .getProperties(MqttPropertyType.USER_PROPERTY.value())
        .stream()
        .map(each -> (MqttProperties.StringPair) each.value())
        .map(pair -> pair.key + "=" + pair.value)
        .toList();
  }

  MqttConnAckVariableHeader connect(MqttMessageBuilders.ConnectBuilder connect) throws IOException {
    send(connect.build());
    return (MqttConnAckVariableHeader) expect(MqttMessageType.CONNACK).variableHeader();
  }

  /** Sends the packets in one write. */
  void send(MqttMessage... packets) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (MqttMessage packet : packets) {
      synchronized (codec) {
        codec.writeOutbound(packet);
        ByteBuf encoded = codec.readOutbound();
        bytes.write(ByteBufUtil.getBytes(encoded));
        encoded.release();
      }
    }
    send(bytes.toByteArray());
  }

  synchronized void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  /** Sends a PUBACK, PUBREC, PUBREL or PUBCOMP. */
  void reply(MqttMessageType type, int id) throws IOException {
    send(
        new MqttMessage(
            new MqttFixedHeader(
                type,
                false,
                type == MqttMessageType.PUBREL ? MqttQoS.AT_LEAST_ONCE : MqttQoS.AT_MOST_ONCE,
                false,
                0),
            MqttMessageIdVariableHeader.from(id)));
  }

  /** Publishes at QoS 1, and returns PUBACK's reason code. */
  int publish(
      String topic, String text, boolean retain, MqttProperties.MqttProperty<?>... properties)
      throws IOException {
    send(message(topic, text, 1, 1, retain, properties));
    return Byte.toUnsignedInt(expectReply(MqttMessageType.PUBACK, 1).reasonCode());
  }

  int subscribe(String filter, int qos) throws IOException {
    return subscribe(filter, MqttSubscriptionOption.onlyFromQos(MqttQoS.valueOf(qos)));
  }

  int subscribe(
      String filter, MqttSubscriptionOption options, MqttProperties.MqttProperty<?>... properties)
      throws IOException {
    send(
        MqttMessageBuilders.subscribe()
            .messageId(9)
            .addSubscription(filter, options)
            .properties(properties(properties))
            .build());
    return ((MqttSubAckMessage) expect(MqttMessageType.SUBACK)).payload().reasonCodes().get(0);
  }

  MqttPublishMessage next() throws IOException {
    return (MqttPublishMessage) expect(MqttMessageType.PUBLISH);
  }

  MqttPubReplyMessageVariableHeader expectReply(MqttMessageType type, int id) throws IOException {
    MqttPubReplyMessageVariableHeader header =
        (MqttPubReplyMessageVariableHeader) expect(type).variableHeader();
    assertThat(header.messageId()).isEqualTo(id);
    return header;
  }

  void expectDisconnect(int reasonCode) throws IOException {
    MqttReasonCodeAndPropertiesVariableHeader header =
        (MqttReasonCodeAndPropertiesVariableHeader)
            expect(MqttMessageType.DISCONNECT).variableHeader();
    assertThat(Byte.toUnsignedInt(header.reasonCode()))
        .as("%s", header.properties().listAll())
        .isEqualTo(reasonCode);
    expectClose();
  }

  /** Returns all bytes up to the end of the connection. */
  byte[] rest() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      socket.getInputStream().transferTo(bytes);
    } catch (SocketException reset) {
      // That is an end too.
    }
    return bytes.toByteArray();
  }

  void expectClose() throws IOException {
    assertThat(read()).isNull();
  }

  /** Says goodbye, and waits until the proxy has done so too. */
  void disconnect() throws IOException {
    send(MqttMessage.DISCONNECT);
    expectClose();
  }

  MqttMessage expect(MqttMessageType type) throws IOException {
    MqttMessage packet = read();
    assertThat(packet).as("a %s before the connection ends", type).isNotNull();
    assertThat(packet.fixedHeader().messageType()).as("%s", packet).isEqualTo(type);
    return packet;
  }

  /** Returns null once the connection has ended. */
  MqttMessage read() throws IOException {
    while (true) {
      synchronized (codec) {
        MqttMessage packet = codec.readInbound();
        if (packet != null) {
          return packet;
        }
      }
      byte[] bytes = new byte[4096];
      int size;
      try {
        size = socket.getInputStream().read(bytes);
      } catch (SocketException reset) {
        return null;
      }
      if (size < 0) {
        return null;
      }
      synchronized (codec) {
        codec.writeInbound(Unpooled.wrappedBuffer(bytes, 0, size));
      }
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** Returns the settings of a proxy with logins on any free port of loopback. */
  static ProxySettings proxySettings(Path config) {
    return new ProxySettings(
        config,
        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
        true,
        null,
        List.of(),
        ProxySettings.defaultData(config),
        ProxySettings.DEFAULT_MAX_PACKET_SIZE,
        OptionalInt.empty(),
        true,
        Duration.ofSeconds(ProxySettings.DEFAULT_MAX_SILENCE_SECONDS));
  }
}

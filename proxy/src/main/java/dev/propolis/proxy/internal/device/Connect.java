package dev.propolis.proxy.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckRestrictions;
import dev.propolis.client.Message;
import dev.propolis.client.Will;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.proxy.internal.login.Login;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectPayload;
import io.netty.handler.codec.mqtt.MqttConnectVariableHeader;
import io.netty.handler.codec.mqtt.MqttProperties.MqttPropertyType;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a device's CONNECT asks for, in the terms of MQTT 5. */
final class Connect {

  private static final Duration FOR_EVER = Duration.ofSeconds(0xFFFF_FFFFL);
  private static final Duration SHORTEST_KEEP_ALIVE = Duration.ofSeconds(10);
  private static final Duration USUAL_KEEP_ALIVE = Duration.ofMinutes(1);
  // Behind the longest name, it fills the 255 characters that the key exchange allows.
  private static final int LONGEST_SUFFIX = 62;

  // They are held before the login, and each takes far more memory than its five bytes.
  private static final int MAX_USER_PROPERTIES = 256;

  final boolean mqtt5;
  final boolean assignedId;
  final String clientId;
  final boolean cleanStart;
  final Duration sessionExpiry;
  private final Duration keepAlive;
  final long maxPacketSize;
  final boolean wantsReasons;

  private final MqttConnectMessage packet;
  private final PacketProperties properties;

  Connect(MqttConnectMessage packet) {
    this.packet = packet;
    MqttConnectVariableHeader header = packet.variableHeader();
    properties = new PacketProperties(header.properties());
    mqtt5 = header.version() == MqttVersion.MQTT_5.protocolLevel();
    assignedId = packet.payload().clientIdentifier().isEmpty();
    clientId =
        assignedId
            ? HexFormat.of().formatHex(Entropy.bytes(11))
            : packet.payload().clientIdentifier();
    cleanStart = header.isCleanSession();
    sessionExpiry =
        mqtt5 || cleanStart
            ? Duration.ofSeconds(
                properties.number(MqttPropertyType.SESSION_EXPIRY_INTERVAL).orElse(0))
            : FOR_EVER;
    keepAlive = Duration.ofSeconds(header.keepAliveTimeSeconds());
    maxPacketSize = properties.number(MqttPropertyType.MAXIMUM_PACKET_SIZE).orElse(Long.MAX_VALUE);
    wantsReasons = properties.number(MqttPropertyType.REQUEST_PROBLEM_INFORMATION).orElse(1) == 1;
  }

  /** Returns the Client Identifier as it follows the client's name. No two have the same. */
  static String suffixOf(String clientId) {
    String encoded = Names.inClientId(clientId);
    return ":"
        + (encoded.length() <= LONGEST_SUFFIX
            ? encoded
            : "%%" + Base64Url.encode(Sha256.of(clientId.getBytes(UTF_8))));
  }

  Login login(InetAddress from) {
    byte[] password = requireNonNullElse(packet.payload().passwordInBytes(), new byte[0]);
    return new Login(
        from,
        packet.payload().userName(),
        new String(password, UTF_8),
        suffixOf(clientId),
        sessionExpiry);
  }

  /** Returns what to ask of the broker, or throws a {@link Refusal}. */
  ConnectSettings forBroker(int maxEnvelopeSize) {
    int receiveMaximum =
        (int)
            properties
                .number(MqttPropertyType.RECEIVE_MAXIMUM)
                .orElse(ConnectSettings.MAX_RECEIVE_MAXIMUM);
    if (receiveMaximum == 0 || maxPacketSize == 0) {
      throw new Refusal(
          Refusal.PROTOCOL_ERROR, "neither Receive Maximum nor Maximum Packet Size may be 0");
    } else if (assignedId && !mqtt5 && !cleanStart) {
      throw new Refusal(Refusal.INVALID_CLIENT_ID, "a lasting session needs a Client Identifier");
    } else if (properties.text(MqttPropertyType.AUTHENTICATION_METHOD).isPresent()) {
      throw new Refusal(
          Refusal.BAD_AUTHENTICATION_METHOD, "the proxy takes a User Name and a Password");
    } else if (properties.userProperties().size()
            + new PacketProperties(packet.payload().willProperties()).userProperties().size()
        > MAX_USER_PROPERTIES) {
      throw new Refusal(
          Refusal.PACKET_TOO_LARGE,
          "CONNECT and its Will have more than " + MAX_USER_PROPERTIES + " User Properties");
    }
    Optional<Will> will = will();
    // We hold the device to its own interval. This one finds a dead gateway, and must not end a
    // busy one's connections.
    Duration ours =
        keepAlive.isZero()
            ? USUAL_KEEP_ALIVE
            : Collections.max(List.of(keepAlive, SHORTEST_KEEP_ALIVE));
    return new ConnectSettings(
        suffixOf(clientId),
        sessionExpiry,
        cleanStart,
        ours,
        receiveMaximum,
        maxEnvelopeSize,
        () -> will,
        Messages.withoutReserved(properties.userProperties()).toList());
  }

  /** Returns the properties of our CONNACK: the broker's limits, and those of the proxy. */
  PacketProperties answer(Mqtt5ConnAck connAck, int largestPacket) {
    Mqtt5ConnAckRestrictions limits = connAck.getRestrictions();
    PacketProperties answer =
        new PacketProperties()
            .add(MqttPropertyType.RECEIVE_MAXIMUM, Publishes.RECEIVE_MAXIMUM)
            .add(
                MqttPropertyType.MAXIMUM_PACKET_SIZE,
                Math.min(largestPacket, limits.getMaximumPacketSize()))
            .add(MqttPropertyType.TOPIC_ALIAS_MAXIMUM, Publishes.TOPIC_ALIASES);
    if (limits.getMaximumQos() != MqttQos.EXACTLY_ONCE) {
      answer.add(MqttPropertyType.MAXIMUM_QOS, limits.getMaximumQos().getCode());
    }
    Map.of(
            MqttPropertyType.RETAIN_AVAILABLE, limits.isRetainAvailable(),
            MqttPropertyType.WILDCARD_SUBSCRIPTION_AVAILABLE,
                limits.isWildcardSubscriptionAvailable(),
            MqttPropertyType.SHARED_SUBSCRIPTION_AVAILABLE, limits.isSharedSubscriptionAvailable(),
            MqttPropertyType.SUBSCRIPTION_IDENTIFIER_AVAILABLE,
                limits.areSubscriptionIdentifiersAvailable())
        .forEach(
            (feature, available) -> {
              if (!available) {
                answer.add(feature, 0);
              }
            });
    connAck
        .getSessionExpiryInterval()
        .ifPresent(seconds -> answer.add(MqttPropertyType.SESSION_EXPIRY_INTERVAL, seconds));
    connAck
        .getServerKeepAlive()
        .ifPresent(seconds -> answer.add(MqttPropertyType.SERVER_KEEP_ALIVE, seconds));
    if (assignedId) {
      answer.add(MqttPropertyType.ASSIGNED_CLIENT_IDENTIFIER, clientId);
    }
    return answer;
  }

  /** Returns the Keep Alive that holds. MQTT 3.1.1 cannot be told of the broker's. */
  Duration keepAliveUnder(Mqtt5ConnAck connAck) {
    return mqtt5 && connAck.getServerKeepAlive().isPresent()
        ? Duration.ofSeconds(connAck.getServerKeepAlive().getAsInt())
        : keepAlive;
  }

  private Optional<Will> will() {
    MqttConnectVariableHeader header = packet.variableHeader();
    if (!header.isWillFlag()) {
      return Optional.empty();
    }
    MqttConnectPayload payload = packet.payload();
    PacketProperties ofWill = new PacketProperties(payload.willProperties());
    // The codec gives null for a topic of over 32,767 bytes.
    Message message =
        Messages.of(
            requireNonNullElse(payload.willTopic(), ""),
            payload.willMessageInBytes(),
            header.willQos(),
            header.isWillRetain(),
            ofWill);
    return Optional.of(
        Will.of(message)
            .withDelay(
                Duration.ofSeconds(ofWill.number(MqttPropertyType.WILL_DELAY_INTERVAL).orElse(0))));
  }
}

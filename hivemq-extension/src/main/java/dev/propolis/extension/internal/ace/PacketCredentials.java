package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.packets.connect.ConnectPacket;
import com.hivemq.extension.sdk.api.packets.general.MqttVersion;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Finds the token, and any proof, in a packet. */
final class PacketCredentials {
  private static final String NO_TOKEN = "CONNECT has no token";

  private PacketCredentials() {}

  static AuthenticationData of(ConnectPacket connect) throws RefusedException {
    if (connect.getMqttVersion() == MqttVersion.V_3_1) {
      throw new RefusedException(
          Refusal.Code.UNSUPPORTED_PROTOCOL_VERSION, "ACE needs MQTT 5 or 3.1.1");
    }
    Optional<String> method = connect.getAuthenticationMethod();
    if (method.isEmpty()) {
      return ofUserName(connect);
    }
    if (!method.get().equals(AuthenticationData.METHOD)) {
      throw new RefusedException(
          Refusal.Code.BAD_AUTHENTICATION_METHOD, "the authentication method must be ace");
    }
    if (connect.getAuthenticationData().isEmpty()) {
      throw RefusedException.notAuthorized(NO_TOKEN);
    }
    return of(connect.getAuthenticationData());
  }

  static AuthenticationData of(Optional<ByteBuffer> authenticationData) throws RefusedException {
    try {
      return AuthenticationData.parse(bytesOf(authenticationData));
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(e.getMessage());
    }
  }

  static byte[] bytesOf(Optional<ByteBuffer> data) {
    byte[] bytes = new byte[data.map(ByteBuffer::remaining).orElse(0)];
    data.ifPresent(buffer -> buffer.duplicate().get(bytes));
    return bytes;
  }

  private static AuthenticationData ofUserName(ConnectPacket connect) throws RefusedException {
    String userName =
        connect.getUserName().orElseThrow(() -> RefusedException.notAuthorized(NO_TOKEN));
    try {
      return AuthenticationData.fromUserName(userName, bytesOf(connect.getPassword()));
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(e.getMessage());
    }
  }
}

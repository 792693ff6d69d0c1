package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.packets.connect.ConnectPacket;
import com.hivemq.extension.sdk.api.packets.general.MqttVersion;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.ace.OpaqueToken;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Finds the token, and any proof, in a packet. */
final class PacketCredentials {
  // The shortest token is an opaque one, so a stock client's "acetylene-3" is none.
  private static final int SHORTEST_USER_NAME_WITH_TOKEN =
      AuthenticationData.userName(OpaqueToken.generate()).length();

  private PacketCredentials() {}

  /** Whether CONNECT is meant for this profile, rather than for another extension. */
  static boolean speaksAce(ConnectPacket connect) {
    return connect
        .getAuthenticationMethod()
        .map(AuthenticationData.METHOD::equals)
        .or(() -> connect.getUserName().map(PacketCredentials::isOurs))
        .orElse(false);
  }

  /** Returns nothing if CONNECT has no token. */
  static Optional<AuthenticationData> of(ConnectPacket connect) throws RefusedException {
    if (connect.getMqttVersion() == MqttVersion.V_3_1) {
      throw new RefusedException(
          Refusal.Code.UNSUPPORTED_PROTOCOL_VERSION,
          RefusalReason.UNSUPPORTED_PROTOCOL,
          "ACE needs MQTT 5 or 3.1.1");
    }
    Optional<String> method = connect.getAuthenticationMethod();
    if (method.isEmpty()) {
      return connect.getUserName().isEmpty() ? Optional.empty() : Optional.of(ofUserName(connect));
    }
    if (!method.get().equals(AuthenticationData.METHOD)) {
      throw new RefusedException(
          Refusal.Code.BAD_AUTHENTICATION_METHOD,
          RefusalReason.UNSUPPORTED_METHOD,
          "the authentication method must be ace");
    }
    Optional<ByteBuffer> data = connect.getAuthenticationData().filter(ByteBuffer::hasRemaining);
    return data.isEmpty() ? Optional.empty() : Optional.of(of(data));
  }

  static AuthenticationData of(Optional<ByteBuffer> authenticationData) throws RefusedException {
    try {
      return AuthenticationData.parse(bytesOf(authenticationData));
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.MALFORMED_CREDENTIALS, e.getMessage());
    }
  }

  static byte[] bytesOf(Optional<ByteBuffer> data) {
    return data.map(Bytes::remainingIn).orElse(new byte[0]);
  }

  private static boolean isOurs(String userName) {
    return userName.equals(AuthenticationData.METHOD)
        || (userName.startsWith(AuthenticationData.METHOD)
            && userName.length() >= SHORTEST_USER_NAME_WITH_TOKEN);
  }

  private static AuthenticationData ofUserName(ConnectPacket connect) throws RefusedException {
    try {
      return AuthenticationData.fromUserName(
          connect.getUserName().orElseThrow(), bytesOf(connect.getPassword()));
    } catch (FormatException e) {
      throw RefusedException.notAuthorized(RefusalReason.MALFORMED_CREDENTIALS, e.getMessage());
    }
  }
}

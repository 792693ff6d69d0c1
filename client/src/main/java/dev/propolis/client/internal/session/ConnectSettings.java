package dev.propolis.client.internal.session;

import dev.propolis.client.Will;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What each CONNECT asks for.
 *
 * @param clientIdSuffix follows the client's name in the Client Identifier
 * @param cleanStart whether the first connection discards a session that has lasted
 * @param will is asked for each connection but those that only take up a new token
 */
public record ConnectSettings(
    String clientIdSuffix,
    Duration sessionExpiry,
    boolean cleanStart,
    Duration keepAlive,
    int receiveMaximum,
    int maxPacketSize,
    Supplier<Optional<Will>> will,
    List<Map.Entry<String, String>> userProperties) {

  /** MQTT's default, and the most that it allows. */
  public static final int MAX_RECEIVE_MAXIMUM = 65_535;
}

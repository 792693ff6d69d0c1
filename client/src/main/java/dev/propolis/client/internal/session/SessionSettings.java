package dev.propolis.client.internal.session;

import dev.propolis.client.Message;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.internal.e2e.Mqtls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the builder was told about the session.
 *
 * @param clientIdSuffix follows the client's name in the Client Identifier
 * @param cleanStart whether the first connection discards a session that has lasted
 */
public record SessionSettings(
    String clientIdSuffix,
    Duration expiry,
    boolean cleanStart,
    Duration keepAlive,
    @Nullable Consumer<ReceivedMessage> resumedHandler,
    Duration maxMessageAge,
    @Nullable Path marksFile,
    int maxPacketSize,
    @Nullable Message will,
    boolean reconnect,
    Mqtls.Settings e2e) {

  boolean resumesAtStart() {
    return !expiry.isZero() && !cleanStart;
  }
}

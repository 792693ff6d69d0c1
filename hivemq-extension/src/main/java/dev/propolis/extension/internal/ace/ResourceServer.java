package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.client.parameter.Listener;
import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.e2e.Offers;
import dev.propolis.extension.internal.feed.Feed;
import dev.propolis.extension.internal.feed.Predecessors;
import dev.propolis.extension.internal.feed.Sweeper;
import dev.propolis.extension.internal.queues.Overflows;
import dev.propolis.extension.internal.queues.ShareGroups;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.extension.internal.tokens.HeldTokens;
import dev.propolis.extension.internal.tokens.Tokens;
import java.time.Clock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The broker as the resource server of RFC 9431: what all connections share. */
public record ResourceServer(
    Supplier<ExtensionConfig> config,
    Tokens tokens,
    HeldTokens heldTokens,
    Feed feed,
    Sweeper sweeper,
    Predecessors predecessors,
    Connections connections,
    QueryNotices notices,
    ClientIds clientIds,
    Offers offers,
    ShareGroups shareGroups,
    Overflows overflows,
    @Nullable Relay relay,
    Decisions decisions,
    Clock clock) {

  /** Returns what the connection's listener does with a client that has no token. */
  ExtensionConfig.Tokenless tokenless(ConnectionInformation connection) {
    return connection
        .getListener()
        .map(Listener::getName)
        .map(config.get().listeners()::get)
        .orElse(ExtensionConfig.Tokenless.REFUSE);
  }
}

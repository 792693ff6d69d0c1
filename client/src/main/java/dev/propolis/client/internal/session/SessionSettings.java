package dev.propolis.client.internal.session;

import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;

/** What a session is told beside its way to the broker and its source of tokens. */
public record SessionSettings(
    ConnectSettings connect,
    ReconnectSettings reconnect,
    Inbox.Settings inbox,
    InboundQueue.Limits inbound,
    Mqtls.Settings e2e) {}

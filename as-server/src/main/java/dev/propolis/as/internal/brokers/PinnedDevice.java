package dev.propolis.as.internal.brokers;

import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.wire.Bytes;

/**
 * The device whose word enrols a broker's TAs.
 *
 * @param relayVersion the highest that it has endorsed
 * @param streamVersion likewise, or 0
 */
public record PinnedDevice(Bytes key, TeeKind kind, int relayVersion, int streamVersion) {}

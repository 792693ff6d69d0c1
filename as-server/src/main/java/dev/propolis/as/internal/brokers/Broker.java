package dev.propolis.as.internal.brokers;

import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import org.jspecify.annotations.Nullable;

/**
 * A registered broker.
 *
 * @param tokenKey encrypts the symmetric keys in this broker's tokens
 * @param relay null until one is enrolled
 */
public record Broker(String audience, Secret tokenKey, @Nullable EnrolledRelay relay) {}

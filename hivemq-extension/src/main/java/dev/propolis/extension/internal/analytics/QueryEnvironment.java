package dev.propolis.extension.internal.analytics;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.sealed.Relay;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import java.nio.file.Path;

/**
 * What all of a broker's queries share.
 *
 * @param folder has a folder for each query
 * @param maxKeptBytes of messages, for each query
 */
public record QueryEnvironment(
    Relay relay,
    VerifyingKey root,
    StreamIdentity identity,
    EngineSettings settings,
    AuthorizationServer server,
    MetricRegistry metrics,
    Path folder,
    long maxKeptBytes) {}

package dev.propolis.as.internal.brokers;

import com.nimbusds.jose.jwk.JWK;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A registered broker.
 *
 * @param tokenKey encrypts the symmetric keys in this broker's tokens
 * @param relay null until one is enrolled
 * @param tlsKey the public key of its TLS certificate, if that is registered
 */
public record Broker(
    String audience, Secret tokenKey, @Nullable EnrolledRelay relay, Optional<JWK> tlsKey) {}

package dev.propolis.protocol.internal.grant;

import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Policy;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a grant says. One from a peer comes only out of {@link SignedGrant#verify}.
 *
 * @param relay the only relay that accepts this grant, or null if the broker has none enrolled
 */
public record Grant(
    String principal,
    String audience,
    VerifyingKey publicKey,
    Instant issuedAt,
    Instant expiresAt,
    @Nullable EnrolledRelay relay,
    Policy policy) {}

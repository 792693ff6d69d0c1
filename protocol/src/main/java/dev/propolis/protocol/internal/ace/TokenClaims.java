package dev.propolis.protocol.internal.ace;

import dev.propolis.protocol.internal.policy.Policy;
import java.time.Instant;

/** What a token says. One that comes from a peer is had only from a {@link VerifiedToken}. */
public record TokenClaims(
    String issuer,
    String audience,
    String subject,
    String id,
    Instant issuedAt,
    Instant expiresAt,
    ConfirmationKey confirmation,
    Policy policy) {}

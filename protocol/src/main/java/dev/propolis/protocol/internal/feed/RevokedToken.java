package dev.propolis.protocol.internal.feed;

import java.time.Instant;

/** A token, by its {@code jti}, that ends before {@code expiresAt}. */
public record RevokedToken(String id, Instant expiresAt) {}

package dev.propolis.as.internal.policy;

/**
 * A registered client.
 *
 * @param revision of the latest change to its standing
 * @param tokensFrom its tokens of a lower revision are dead
 */
public record Client(String name, boolean revoked, long revision, long tokensFrom) {}

package dev.propolis.as.internal.policy;

/** A registered client. */
public record Client(String name, boolean revoked) {}

package dev.propolis.client.internal.replay;

/** A message's order, and with a gap the number of messages in it. */
public record Verdict(Order order, long missing) {}

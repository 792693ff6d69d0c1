package dev.propolis.protocol.internal.policy;

import java.time.Instant;

/**
 * An action on the topics of a filter.
 *
 * @param since when the rule first applied; a token does not say, and gives the epoch
 */
public record Rule(Action action, TopicFilter filter, Instant since) {
  public Rule(Action action, TopicFilter filter) {
    this(action, filter, Instant.EPOCH);
  }
}

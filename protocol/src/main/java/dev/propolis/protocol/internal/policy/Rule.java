package dev.propolis.protocol.internal.policy;

import java.time.Instant;

/**
 * An action on the topics of a filter.
 *
 * @param since when the rule first applied; a token does not say, and gives the epoch
 * @param limits only the broker sees QoS and share groups, so a grant does not say, and gives none
 */
public record Rule(Action action, TopicFilter filter, Instant since, Limits limits) {
  public Rule(Action action, TopicFilter filter, Instant since) {
    this(action, filter, since, Limits.NONE);
  }

  public Rule(Action action, TopicFilter filter) {
    this(action, filter, Instant.EPOCH);
  }
}

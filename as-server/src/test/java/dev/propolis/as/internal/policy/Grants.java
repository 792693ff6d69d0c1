package dev.propolis.as.internal.policy;

import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicStart;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;

/** Reads a grant as the relay does. */
public final class Grants {
  private Grants() {}

  public static Instant startOfReading(Policy granted, String topic) {
    return Stream.concat(
            granted.topicStarts().stream()
                .filter(start -> start.filter().matches(topic))
                .map(TopicStart::since)
                .limit(1),
            granted.allowed().stream()
                .filter(rule -> rule.action() == Action.SUBSCRIBE && rule.filter().matches(topic))
                .map(Rule::since))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }
}

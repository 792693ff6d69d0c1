package dev.propolis.protocol.internal.feed;

import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;

/**
 * What holds for topics, whoever uses them.
 *
 * @param keepRetained where a retained message outlives its publisher's token
 */
public record TopicSettings(List<Protection> protections, List<TopicFilter> keepRetained) {
  public TopicSettings {
    protections = List.copyOf(protections);
    keepRetained = List.copyOf(keepRetained);
  }
}

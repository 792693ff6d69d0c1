package dev.propolis.protocol.internal.feed;

import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.List;

/**
 * What holds for topics, whoever uses them.
 *
 * @param keepRetained exceptions to {@code endRetained}
 * @param endRetained where a retained message ends with its publisher's token (RFC 9431 section 5)
 */
public record TopicSettings(
    List<Protection> protections, List<TopicFilter> keepRetained, List<TopicFilter> endRetained) {
  public TopicSettings {
    protections = List.copyOf(protections);
    keepRetained = List.copyOf(keepRetained);
    endRetained = List.copyOf(endRetained);
  }

  public boolean endsRetainedWithToken(String topic) {
    return endRetained.stream().anyMatch(filter -> filter.matches(topic)) && !keepsRetained(topic);
  }

  public boolean keepsRetained(String topic) {
    return keepRetained.stream().anyMatch(filter -> filter.matches(topic));
  }
}

package dev.propolis.client.internal.queries;

import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The windows that have a client's events, and wait for it to speak after their ends. Times are the
 * authorization server's, in milliseconds.
 */
public record OpenWindows(Set<TopicFilter> filters, long firstEnd, long lastEventAt) {
  OpenWindows and(OpenWindows other) {
    return new OpenWindows(
        Stream.concat(filters.stream(), other.filters.stream()).collect(Collectors.toSet()),
        Math.min(firstEnd, other.firstEnd),
        Math.max(lastEventAt, other.lastEventAt));
  }
}

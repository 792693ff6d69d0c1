package dev.propolis.protocol.internal.policy;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Optional;

/**
 * One filter of a SUBSCRIBE.
 *
 * @param filter for a shared subscription, the inner filter
 */
public record Subscription(TopicFilter filter, Optional<String> shareGroup, int qos) {
  /** Reads a filter, which may have the form {@code $share/GROUP/FILTER}. */
  public static Subscription of(String text, int qos) throws FormatException {
    TopicFilter filter = TopicFilter.ofSubscription(text);
    return new Subscription(
        filter,
        TopicFilter.isShared(text) ? Optional.of(text.split("/", 3)[1]) : Optional.empty(),
        qos);
  }
}

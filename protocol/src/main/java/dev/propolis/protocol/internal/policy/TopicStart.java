package dev.propolis.protocol.internal.policy;

import java.time.Instant;

/**
 * Since when a reader has held the topics of a filter, where its allow rules say a later time. It
 * allows nothing. In a list, the first that matches a topic counts.
 */
public record TopicStart(TopicFilter filter, Instant since) {}

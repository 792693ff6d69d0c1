package dev.propolis.as.internal.policy;

import dev.propolis.adminapi.internal.TopicApi.PlacedQuery;
import dev.propolis.protocol.internal.policy.Protection;
import java.util.List;

/** Lets a change of level ask about queries, whose package depends on this one. */
public interface SealedTopicUsers {
  /**
   * Returns the queries that have all their topics sealed under the first protections, and not
   * under the second.
   */
  List<PlacedQuery> stoppedBetween(List<Protection> before, List<Protection> after);
}

package dev.propolis.it.model;

import dev.propolis.client.Qos;

/**
 * A message that a history has published.
 *
 * @param step the history's step at which it was
 */
record Sent(int number, int step, Level level, String branch, Qos qos, boolean retain) {
  static final String NUMBER = "number";

  /**
   * The branch that readers always may read, the one that they are at times denied, and the share
   * group's.
   */
  static final String OPEN = "own/open";

  static final String GUARDED = "own/guarded";
  static final String SHARED = "shared/work";

  Qos qosAt(Qos subscribed) {
    return qos.compareTo(subscribed) < 0 ? qos : subscribed;
  }
}

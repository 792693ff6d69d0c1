package dev.propolis.protocol.internal.policy;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an allow rule holds back.
 *
 * @param retain whether a publisher may set the retain flag
 * @param shareGroups the share groups that a subscriber may join; absent means any
 */
public record Limits(int maxQos, boolean retain, Optional<Set<String>> shareGroups) {
  public static final int HIGHEST_QOS = 2;
  public static final Limits NONE = new Limits(HIGHEST_QOS, true, Optional.empty());

  public Limits {
    if (maxQos < 0 || maxQos > HIGHEST_QOS) {
      throw new IllegalArgumentException("a QoS is 0, 1 or 2");
    }
    shareGroups = shareGroups.map(groups -> Collections.unmodifiableSet(new TreeSet<>(groups)));
  }

  public boolean permitsPublish(int qos, boolean retained) {
    return qos <= maxQos && (retain || !retained);
  }

  public boolean permits(Subscription subscription) {
    return subscription.qos() <= maxQos
        && (shareGroups.isEmpty()
            || subscription.shareGroup().map(shareGroups.get()::contains).orElse(true));
  }
}

package dev.propolis.extension.internal.broker;

import org.jspecify.annotations.Nullable;

/** Decides on a connection's packets, on its thread, before the broker or the client sees them. */
public interface PacketGuard {
  void onPublish(Message.Inbound publish);

  void onDelivery(Message.Delivery delivery);

  /** Returns why the subscription is refused, or null to let it through. */
  @Nullable Refusal refuseSubscription(Requested subscription);

  /** One filter of a SUBSCRIBE, or of a session. */
  record Requested(String filter, int qos, boolean retainAsPublished) {}

  /**
   * Returns how many messages for the client were dropped from full queues since it was last told,
   * and forgets them.
   *
   * @param sessionGoesOn false if those were an earlier session's
   */
  long takeDropped(boolean sessionGoesOn);

  /** A CONNACK that admits the client is on its way. What is sent now leaves right behind it. */
  default void onAdmitted() {}

  /** The broker has added a subscription, and is about to say so. */
  default void onSubscribed(String filter) {}

  default void onPing() {}

  /**
   * The client has said goodbye. Run {@code proceed} once its held publishes have been handed on.
   */
  default void onLeaving(Runnable proceed) {
    proceed.run();
  }

  /** The connection has closed, and the broker has yet to publish its Will. */
  default void onClosed() {}
}

package dev.propolis.client.internal.session;

import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.outgoing.Outbox;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Transport;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.TopicFilter;
import java.util.function.Predicate;

/**
 * What carries over from one connection to the next: the broker's session, its subscriptions, and
 * the packets in flight. It is used under the {@link Link}'s lock.
 */
final class Resumption {
  private final boolean mqtt311;
  private final Mqtt5AsyncClient mqtt;
  private final Outbox outbox;

  /** Whether the last connection was closed by us, so that its session is to go on. */
  private boolean handedOver;

  private boolean sessionPresent;
  private Predicate<TopicFilter> inDoubt = filter -> false;

  Resumption(Connection connection, Outbox outbox) {
    mqtt311 = connection.route().mqtt311();
    mqtt = connection.mqtt();
    this.outbox = outbox;
  }

  void onHandover() {
    handedOver = true;
  }

  boolean isHandingOver() {
    return handedOver;
  }

  /** A handover that has kept the session leaves this as it was. */
  boolean sessionPresent() {
    return sessionPresent;
  }

  void onFirstConnection(boolean present) {
    sessionPresent = present;
  }

  void onReconnected(boolean present, Policy policy) {
    inDoubt = inDoubt.or(subscriptionsInDoubt(present, policy));
    sessionPresent = present && (sessionPresent || !handedOver);
    handedOver = false;
  }

  /** Picks the subscriptions that the broker may have lost since the last call. */
  Predicate<TopicFilter> takeDoubts() {
    Predicate<TopicFilter> taken = inDoubt;
    inDoubt = filter -> false;
    return taken;
  }

  /**
   * If the broker claims a session, the MQTT client sends its unacknowledged packets again, as they
   * were. Withdrawn ones go back to the outbox, which composes them under the current policy.
   */
  void withdrawWhatMayNotBeResent(boolean resume, Credentials latest) {
    // In MQTT 5 the broker asks for a message to be sealed again once its grant is replaced.
    boolean sealAgain = mqtt311 && !outbox.hasUsedQos2() && outbox.hasSealedUnderOtherThan(latest);
    if (resume && !sealAgain && outbox.mayResend(latest.grant().policy())) {
      return;
    }
    // The broker may hold the identifier of an unfinished QoS 2 exchange, and would take the next
    // message that has it for a duplicate.
    if (resume && outbox.hasUsedQos2()) {
      throw new PropolisException(
          PropolisException.Kind.PROTECTION_UNAVAILABLE,
          "resuming would send a message again that is no longer allowed as it was sent; build a new client",
          null);
    }
    Transport.withdrawPublishes(mqtt);
  }

  /**
   * In a new session the MQTT client subscribes again by itself, but keeps a refusal to itself.
   * From a session that is present, the broker may have removed some subscriptions. In MQTT 3.1.1
   * each SUBSCRIBE brings the retained messages again, so there we ask no more often than we must.
   */
  private Predicate<TopicFilter> subscriptionsInDoubt(boolean present, Policy policy) {
    if (!mqtt311 || (present && !handedOver)) {
      return filter -> true;
    }
    return filter ->
        !policy.allowsSubscription(filter) || policy.touches(filter, ProtectionLevel.SEALED);
  }
}

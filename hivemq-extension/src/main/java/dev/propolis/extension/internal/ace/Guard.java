package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.audit.Decisions;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.PacketGuard;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.policy.Policy;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PacketGuard} that follows the feed, and that is forgotten when its connection closes.
 */
abstract class Guard implements PacketGuard {
  final Connection connection;
  final ResourceServer resourceServer;

  Guard(Connection connection, ResourceServer resourceServer) {
    this.connection = connection;
    this.resourceServer = resourceServer;
  }

  /** Whether the page can concern this connection. It is called on the feed's thread. */
  abstract boolean isConcerned(Connections.Change change);

  /** Holds the connection to the feed's latest state, even if it is idle. */
  abstract void review();

  /** Hands the publish on, or throws. */
  abstract void publish(Message.Inbound publish) throws RefusedException;

  abstract void checkSubscription(Requested subscription) throws RefusedException;

  @Override
  public final void onPublish(Message.Inbound publish) {
    try {
      publish(publish);
    } catch (RefusedException e) {
      refuse(publish, e.refusal());
    }
  }

  @Override
  public final @Nullable Refusal refuseSubscription(Requested subscription) {
    try {
      checkSubscription(subscription);
      return null;
    } catch (RefusedException e) {
      record(Decisions.Kind.SUBSCRIBE_REFUSED, subscription.filter(), e.refusal());
      return e.refusal();
    }
  }

  @Override
  public final long takeDropped(boolean sessionGoesOn) {
    return resourceServer.overflows().take(connection.clientId(), sessionGoesOn);
  }

  @Override
  public void onClosed() {
    resourceServer.connections().forget(this);
  }

  final void refuse(Message.Inbound publish, Refusal refusal) {
    record(Decisions.Kind.PUBLISH_REFUSED, publish.topic(), refusal);
    publish.refuse(refusal);
  }

  /** Ends a delivery that nobody may have. */
  final void skip(Message.Delivery delivery, Refusal refusal) {
    record(Decisions.Kind.DELIVERY_SKIPPED, delivery.topic(), refusal);
    delivery.skip();
  }

  /**
   * Ends a delivery that this client may not have, as a matter of routine if there is no {@code
   * refusal}.
   */
  final void decline(Message.Delivery delivery, @Nullable Refusal refusal) {
    if (refusal == null) {
      resourceServer.decisions().countRoutineSkip();
    } else {
      record(Decisions.Kind.DELIVERY_SKIPPED, delivery.topic(), refusal);
    }
    resourceServer.shareGroups().decline(connection, delivery);
  }

  final void disconnect(@Nullable String topic, Refusal refusal) {
    if (connection.isOpen()) {
      record(Decisions.Kind.DISCONNECTED, topic, refusal);
      connection.disconnect(refusal);
    }
  }

  /** Call it from {@link #onClosed}. */
  final void withholdWill(String topic, Refusal refusal) {
    connection.withholdWill();
    record(Decisions.Kind.WILL_WITHHELD, topic, refusal);
  }

  final boolean isProtected(String topic) {
    return Policy.levelOf(topic, resourceServer.feed().state().protections())
        != ProtectionLevel.PLAIN;
  }

  final void record(Decisions.Kind kind, @Nullable String topic, Refusal refusal) {
    resourceServer.decisions().record(kind, connection.clientId(), topic, refusal);
  }

  /** Runs {@code next} on the connection's thread. A failure of the broker's store closes it. */
  final <T> void whenStored(CompletableFuture<T> pending, Consumer<T> next) {
    var unused =
        pending.whenComplete(
            (value, failure) ->
                connection.execute(
                    () -> {
                      if (failure == null) {
                        next.accept(value);
                      } else {
                        disconnect(
                            null, Refusal.busy("the session's subscriptions cannot be checked"));
                      }
                    }));
  }
}

package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.e2e.CertifiedParticipant;
import dev.propolis.extension.internal.e2e.KeyExchange;
import dev.propolis.extension.internal.feed.Author;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.e2e.ControlTopics;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Subscription;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.sealed.SealedMqtt;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a client that another extension answers for away from protected topics and principals'
 * sessions.
 */
final class TokenlessGuard extends MessagingGuard {
  private static final Refusal PROTECTED =
      Refusal.notAuthorized(
          RefusalReason.PROTECTED_TOPIC,
          "the topic is protected, and needs a token" + Refusal.USE_PROXY);

  private final KeyExchange keyExchange;
  private volatile @Nullable String willTopic;
  private boolean retainsAsPublished;

  TokenlessGuard(Connection connection, ResourceServer resourceServer) {
    super(connection, resourceServer);
    keyExchange =
        new KeyExchange(
            connection,
            resourceServer.offers(),
            resourceServer.shareGroups(),
            new CertifiedParticipant());
  }

  @Override
  KeyExchange keyExchange() {
    return keyExchange;
  }

  @Override
  String principal() {
    return "";
  }

  /**
   * Checks CONNECT. The result completes when a resumed session has left the groups that it must.
   */
  CompletableFuture<Void> onConnect() throws RefusedException {
    RefusedException.raise(resourceServer.clientIds().refuseTokenless(connection.clientId()));
    Message.Will will = connection.will();
    if (will != null) {
      requireOpen(will.topic());
      will.keepPlain();
      willTopic = will.topic();
    }
    return Subscriptions.of(connection.clientId())
        .thenCompose(
            all -> {
              connection.execute(
                  () -> retainsAsPublished |= all.stream().anyMatch(Requested::retainAsPublished));
              return Subscriptions.remove(
                  connection.clientId(),
                  refused(all).stream()
                      .filter(each -> TopicFilter.isShared(each.filter()))
                      .toList());
            });
  }

  @Override
  void publish(Message.Inbound publish) throws RefusedException {
    if (ControlTopics.isControl(publish.topic())) {
      keyExchange.onPublish(publish);
      return;
    }
    requireOpen(publish.topic());
    resourceServer.sweeper().notice(publish);
    publish.acceptPlain();
  }

  @Override
  void checkSubscription(Requested requested) throws RefusedException {
    requireOpen(requested);
    retainsAsPublished |= requested.retainAsPublished();
  }

  @Override
  public void onDelivery(Message.Delivery delivery) {
    Refusal refusal = resourceServer.clientIds().refuseTokenless(connection.clientId());
    if (refusal != null) {
      disconnect(null, refusal);
      delivery.keepQueued();
    } else if (ControlTopics.isControl(delivery.topic())) {
      keyExchange.onDelivery(delivery);
    } else if (delivery.sealedProperty() != null || isProtected(delivery.topic())) {
      decline(delivery, null);
    } else {
      Refusal withheld =
          Author.refuse(
              delivery, retainsAsPublished, resourceServer.feed().state(), resourceServer.clock());
      if (withheld == null) {
        send(delivery);
      } else {
        skip(delivery, withheld);
      }
    }
  }

  @Override
  boolean isConcerned(Connections.Change change) {
    return change.topics()
        || change.principals().contains(Names.principalOf(connection.clientId()));
  }

  @Override
  void review() {
    Refusal refusal = resourceServer.clientIds().refuseTokenless(connection.clientId());
    if (refusal != null) {
      disconnect(null, refusal);
      return;
    }
    whenStored(
        Subscriptions.of(connection.clientId()),
        all -> {
          List<Requested> stale = refused(all);
          // Once the connection has closed, the session may be a newer one's.
          if (connection.isOpen() && !stale.isEmpty()) {
            whenStored(
                Subscriptions.remove(connection.clientId(), stale),
                removed -> disconnect(stale.get(0).filter(), PROTECTED));
          }
        });
  }

  @Override
  public void onClosed() {
    super.onClosed();
    // Nobody would be sent it, but with the retain flag it would displace a sealed message.
    String topic = willTopic;
    if (topic != null && isProtected(topic)) {
      withholdWill(topic, PROTECTED);
    }
  }

  private List<Requested> refused(List<Requested> subscriptions) {
    List<Requested> refused = new ArrayList<>();
    for (Requested subscription : subscriptions) {
      try {
        requireOpen(subscription);
      } catch (RefusedException e) {
        refused.add(subscription);
      }
    }
    return refused;
  }

  private void requireOpen(Requested requested) throws RefusedException {
    if (ControlTopics.isControl(requested.filter())) {
      keyExchange.checkSubscription(requested.filter());
      return;
    }
    Subscription subscription = Subscriptions.parse(requested);
    for (Protection protection : resourceServer.feed().state().protections()) {
      if (protection.filter().covers(subscription.filter())) {
        throw new RefusedException(PROTECTED);
      }
      if (subscription.shareGroup().isPresent()
          && protection.filter().overlaps(subscription.filter())) {
        throw new RefusedException(Subscriptions.WOULD_SKIP);
      }
    }
  }

  private void requireOpen(String topic) throws RefusedException {
    if (isProtected(topic)
        || ControlTopics.isControl(topic)
        || topic.equals(Uploads.TOPIC)
        || topic.equals(SealedMqtt.HELLO_TOPIC)) {
      throw new RefusedException(PROTECTED);
    }
  }
}

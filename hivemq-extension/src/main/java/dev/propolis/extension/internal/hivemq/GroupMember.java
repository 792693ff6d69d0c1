package dev.propolis.extension.internal.hivemq;

import static dev.propolis.extension.internal.hivemq.ListenableFutures.completable;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.ImmutableIntArray;
import com.google.common.util.concurrent.SettableFuture;
import com.hivemq.bootstrap.ClientConnection;
import com.hivemq.mqtt.handler.publish.PublishStatus;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.pool.exception.NoMessageIdAvailableException;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.topic.SubscriberWithQoS;
import dev.propolis.extension.internal.broker.Queues;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One member of a share group, to which messages that were set aside can be sent. */
final class GroupMember implements Queues.Member {
  private static final int BATCH = 50;
  private static final long BATCH_BYTES = 5 << 20;

  // Nothing paces a member at QoS 0, and it must have time to hand back what it cannot read.
  private static final long BATCH_BYTES_AT_QOS_0 = 128 << 10;
  private static final Duration PAUSE_AT_QOS_0 = Duration.ofMillis(500);

  private final QueueAdapter queues;
  private final String group;
  private final SubscriberWithQoS subscription;
  private final @Nullable ClientConnection connection;

  GroupMember(
      QueueAdapter queues,
      String group,
      SubscriberWithQoS subscription,
      @Nullable ClientConnection connection) {
    this.queues = queues;
    this.group = group;
    this.subscription = subscription;
    this.connection = connection;
  }

  @Override
  public String clientId() {
    return subscription.getSubscriber();
  }

  @Override
  public boolean isReady() {
    return connection != null
        && connection.getChannel().isActive()
        && connection.isInFlightMessagesSent();
  }

  @Override
  public CompletableFuture<Void> sendSetAside() {
    return queues
        .countSetAside(group)
        .thenCompose(count -> sendNext(queues.setAsideOf(group), count));
  }

  /** What it does not take goes to the tail again, so the count ends the round. */
  private CompletableFuture<Void> sendNext(SetAsideQueue from, int left) {
    if (left <= 0 || !isReady() || !queues.membersOf(group).contains(this)) {
      return CompletableFuture.completedFuture(null);
    }
    boolean acknowledges = subscription.getQos() > 0;
    Executor thread = requireNonNull(connection).getChannel().eventLoop();
    return from.borrow(Math.min(left, BATCH), acknowledges ? BATCH_BYTES : BATCH_BYTES_AT_QOS_0)
        .thenComposeAsync(
            batch ->
                CompletableFuture.allOf(
                        batch.stream()
                            .map(each -> lend(from, each))
                            .toArray(CompletableFuture<?>[]::new))
                    .thenComposeAsync(
                        sent -> sendNext(from, batch.isEmpty() ? 0 : left - batch.size()),
                        acknowledges
                            ? thread
                            : CompletableFuture.delayedExecutor(
                                PAUSE_AT_QOS_0.toMillis(), TimeUnit.MILLISECONDS, thread)),
            thread);
  }

  private CompletableFuture<Void> lend(SetAsideQueue from, PUBLISH stored) {
    return send(stored)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                from.giveBack(stored);
              }
            })
        .thenCompose(done -> from.remove(stored));
  }

  private CompletableFuture<Void> send(PUBLISH stored) {
    ClientConnection client = requireNonNull(connection);
    QoS qos = QoS.getMinQoS(stored.getQoS(), requireNonNull(QoS.valueOf(subscription.getQos())));
    int packetId;
    try {
      packetId = qos == QoS.AT_MOST_ONCE ? 0 : client.getFreePacketIdRanges().takeNextId();
    } catch (NoMessageIdAvailableException e) {
      return CompletableFuture.failedFuture(e);
    }
    Integer identifier = subscription.getSubscriptionIdentifier();
    SharedMessage origin =
        new SharedMessage(group, stored, true, SettableFuture.create(), new AtomicBoolean());
    client
        .getPublishFlushHandler()
        .sendPublishes(
            List.of(
                new SharedMessage.Resent(
                    PacketForms.unsentCopy(stored)
                        .withPacketIdentifier(packetId)
                        .withQoS(qos)
                        .withOnwardQos(qos)
                        .withRetain(stored.isRetain() && subscription.isRetainAsPublished())
                        .withSubscriptionIdentifiers(
                            identifier == null
                                ? ImmutableIntArray.of()
                                : ImmutableIntArray.of(identifier))
                        .build(),
                    origin)));
    return completable(origin.status())
        .thenCompose(
            status -> {
              if (packetId != 0) {
                client.getFreePacketIdRanges().returnId(packetId);
              }
              return status == PublishStatus.DELIVERED
                  ? CompletableFuture.completedFuture(null)
                  : CompletableFuture.failedFuture(new ClosedChannelException());
            });
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each connection is its own instance.
  public boolean equals(@Nullable Object other) {
    return other instanceof GroupMember member
        && connection == member.connection
        && clientId().equals(member.clientId());
  }

  @Override
  public int hashCode() {
    return clientId().hashCode();
  }
}

package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.math.LongMath;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.SettableFuture;
import com.hivemq.bootstrap.ClientConnection;
import com.hivemq.configuration.service.MqttConfigurationService;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.mqtt.callback.PublishStatusFutureCallback;
import com.hivemq.mqtt.handler.publish.PublishStatus;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.dropping.MessageDroppedService;
import com.hivemq.mqtt.message.pool.exception.NoMessageIdAvailableException;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import com.hivemq.mqtt.message.publish.PublishWithFuture;
import com.hivemq.mqtt.topic.SubscriberWithQoS;
import com.hivemq.mqtt.topic.tree.LocalTopicTree;
import com.hivemq.persistence.clientqueue.ClientQueuePersistence;
import com.hivemq.persistence.connection.ConnectionPersistence;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.extension.internal.config.StartException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * HiveMQ's queues, of which the SDK shows nothing.
 *
 * <p>The SDK's limit for each client reaches neither share groups nor absent sessions. HiveMQ can
 * give a group's message back only to the head of its queue, where it would block a member that may
 * not have it. So such a message moves to a queue that no session has.
 */
public final class QueueAdapter implements Queues {
  // No Client Identifier can have this character (MQTT 5 section 1.5.4).
  private static final String SET_ASIDE = "\0";
  private static final int BATCH = 50;
  private static final long BATCH_BYTES = 5 << 20;
  private static final int MAX_PACKET_ID = 65_535;

  // Nothing paces a member at QoS 0, and it must have time to hand back what it cannot read.
  private static final long BATCH_BYTES_AT_QOS_0 = 128 << 10;
  private static final Duration PAUSE_AT_QOS_0 = Duration.ofMillis(500);

  private static final Set<String> OVERFLOWS =
      Set.of("queueFull", "queueFullShared", "qos0MemoryExceeded", "qos0MemoryExceededShared");

  private static final ClassValue<Map<String, Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
          Map<String, Field> fields = new HashMap<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              if (field.trySetAccessible()) {
                fields.putIfAbsent(field.getName(), field);
              }
            }
          }
          return fields;
        }
      };

  private final ClientQueuePersistence queues;
  private final MqttConfigurationService settings;
  private final LocalTopicTree subscriptions;
  private final ConnectionPersistence connections;
  private final Object store;

  /** By group. One that no round uses can be read from the store again. */
  private final LoadingCache<String, Waiting> waiting =
      Caffeine.newBuilder().weakValues().build(Waiting::new);

  private QueueAdapter() {
    Object distributor = read(Services.publishService(), "publishDistributor");
    queues = (ClientQueuePersistence) read(distributor, "clientQueuePersistence");
    settings = (MqttConfigurationService) read(distributor, "mqttConfigurationService");
    subscriptions = (LocalTopicTree) read(queues, "topicTree");
    connections = (ConnectionPersistence) read(queues, "connectionPersistence");
    store = read(queues, "localPersistence");
    requireNonNull((MessageDroppedService) read(store, "messageDroppedService"));
  }

  /** Finds the queues, if this broker has them as they are used here. */
  public static Queues open() throws StartException {
    try {
      return new QueueAdapter();
    } catch (LinkageError | RuntimeException e) {
      throw BrokerAdapter.unsupported(e);
    }
  }

  static void checkFit() throws StartException {
    try {
      PUBLISH sample = PacketForms.atMostOnce("t").build();
      SettableFuture<PublishStatus> status = SettableFuture.create();
      Futures.addCallback(
          status,
          new PublishStatusFutureCallback(null, true, "g/t", sample, null, null, ""),
          Runnable::run);
      requireNonNull(groupMessageIn(new PublishWithFuture(sample, status, false)));
    } catch (LinkageError | RuntimeException e) {
      throw BrokerAdapter.unsupported(e);
    }
  }

  /**
   * Returns the packet as a group's message, if it is one. Call it before HiveMQ's handlers have
   * seen the packet.
   */
  static @Nullable GroupMessage groupMessageIn(PublishWithFuture packet) {
    if (packet instanceof Resent resent) {
      return resent.origin;
    }
    // The packet's own flag is never set. Only the callback that will end the delivery knows its
    // queue.
    Object listener = readOrNull(packet.getFuture(), "listeners");
    Object task = listener == null ? null : readOrNull(listener, "task");
    Object callback = task == null ? null : readOrNull(task, "callback");
    return callback instanceof PublishStatusFutureCallback
            && (boolean) read(callback, "sharedSubscription")
        ? new Shared(
            (String) read(callback, "queueId"),
            copyOf(packet).build(),
            false,
            packet.getFuture(),
            new AtomicBoolean())
        : null;
  }

  /** HiveMQ drops an expired message without ending its delivery. */
  static void onExpired(PUBLISH packet) {
    if (packet instanceof PublishWithFuture expired) {
      expired.getFuture().set(PublishStatus.DELIVERED);
    }
  }

  /**
   * Call it as the member's connection closes, or the group would get the message a second time.
   */
  static void endIfSetAside(GroupMessage message) {
    Shared shared = (Shared) message;
    if (shared.isSetAside().get()) {
      shared.status().set(PublishStatus.DELIVERED);
    }
  }

  @Override
  public Runnable raiseLimit(long messages) {
    long operators = settings.maxQueuedMessages();
    settings.setMaxQueuedMessages(Math.max(operators, messages));
    return () -> settings.setMaxQueuedMessages(operators);
  }

  @Override
  public Runnable listen(OverflowListener listener) {
    Object original = read(store, "messageDroppedService");
    writeDroppedService(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {MessageDroppedService.class},
            (proxy, method, arguments) -> {
              if (OVERFLOWS.contains(method.getName())) {
                String queue = (String) arguments[0];
                boolean setAside = queue.startsWith(SET_ASIDE);
                listener.onOverflow(
                    setAside ? queue.substring(SET_ASIDE.length()) : queue,
                    setAside || method.getName().endsWith("Shared"),
                    (String) arguments[1]);
              }
              return method.invoke(original, arguments);
            }));
    return () -> writeDroppedService(original);
  }

  @Override
  public CompletableFuture<Integer> countQueued(String clientId) {
    return completable(queues.size(clientId, false));
  }

  @Override
  public List<Member> membersOf(String group) {
    int slash = group.indexOf('/');
    return subscriptions
        .getSharedSubscriber(group.substring(0, slash), group.substring(slash + 1))
        .stream()
        .<Member>map(each -> new Subscriber(group, each, connections.get(each.getSubscriber())))
        .toList();
  }

  @Override
  public CompletableFuture<Void> setAside(GroupMessage message) {
    Shared shared = (Shared) message;
    // One that has waited is still counted, until this delivery has ended.
    long limit =
        LongMath.saturatedAdd(settings.maxQueuedMessages(), shared.hasWaited() ? MAX_PACKET_ID : 0);
    return completable(
            queues.add(
                SET_ASIDE + shared.group(), false, copyOf(shared.stored()).build(), false, limit))
        .thenRun(() -> shared.isSetAside().set(true));
  }

  @Override
  public CompletableFuture<Integer> countSetAside(String group) {
    return completable(queues.size(SET_ASIDE + group, false));
  }

  @Override
  public CompletableFuture<Void> discardSetAside(String group) {
    waiting.invalidate(group);
    return completable(queues.clear(SET_ASIDE + group, false));
  }

  /** HiveMQ's handlers and its store change the packets that they are given. */
  private static PUBLISHFactory.Mqtt5Builder copyOf(PUBLISH publish) {
    return new PUBLISHFactory.Mqtt5Builder()
        .fromPublish(publish)
        .withPacketIdentifier(0)
        .withDuplicateDelivery(false)
        .withSubscriptionIdentifiers(ImmutableIntArray.of());
  }

  private static <T> CompletableFuture<T> completable(ListenableFuture<T> pending) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Futures.addCallback(
        pending,
        new FutureCallback<T>() {
          @Override
          public void onSuccess(T value) {
            result.complete(value);
          }

          @Override
          public void onFailure(Throwable failure) {
            result.completeExceptionally(failure);
          }
        },
        Runnable::run);
    return result;
  }

  private static Object read(Object owner, String name) {
    return requireNonNull(readOrNull(owner, name), () -> owner.getClass().getName() + "." + name);
  }

  private static @Nullable Object readOrNull(Object owner, String name) {
    // Guice breaks a cycle of services with a proxy.
    Object real =
        Proxy.isProxyClass(owner.getClass())
            ? read(Proxy.getInvocationHandler(owner), "delegate")
            : owner;
    Field field = FIELDS.get(real.getClass()).get(name);
    try {
      return field == null ? null : field.get(real);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private void writeDroppedService(Object service) {
    try {
      requireNonNull(FIELDS.get(store.getClass()).get("messageDroppedService")).set(store, service);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private record Shared(
      String group,
      PUBLISH stored,
      boolean hasWaited,
      SettableFuture<PublishStatus> status,
      AtomicBoolean isSetAside)
      implements GroupMessage {
    @Override
    public void whenDone(Runnable step) {
      status.addListener(step, Runnable::run);
    }
  }

  /** A message that was set aside, on its way to a member. */
  @SuppressWarnings("serial") // HiveMQ's packets only inherit the interface.
  private static final class Resent extends PublishWithFuture {
    final Shared origin;

    Resent(PUBLISH packet, Shared origin) {
      super(packet, origin.status(), true);
      this.origin = origin;
    }
  }

  /**
   * Lends out a group's messages that are set aside, each to one member at a time. The store marks
   * those that have been read with a packet id, until they are removed.
   */
  private final class Waiting {
    private final String queue;
    private final BitSet ids = new BitSet();
    private final Deque<PUBLISH> unacknowledged = new ArrayDeque<>();
    private final CompletableFuture<Void> loaded;

    Waiting(String group) {
      queue = SET_ASIDE + group;
      loaded =
          completable(queues.readInflight(queue, Long.MAX_VALUE, MAX_PACKET_ID))
              .thenAccept(earlier -> earlier.forEach(each -> giveBack((PUBLISH) each)));
    }

    CompletableFuture<List<PUBLISH>> borrow(int count, long bytes) {
      return loaded.thenCompose(done -> read(count, bytes));
    }

    synchronized void giveBack(PUBLISH stored) {
      ids.set(stored.getPacketIdentifier());
      unacknowledged.add(stored);
    }

    CompletableFuture<Void> remove(PUBLISH stored) {
      int id = stored.getPacketIdentifier();
      // Reading has taken one of QoS 0 out already.
      return stored.getQoS() == QoS.AT_MOST_ONCE
          ? CompletableFuture.completedFuture(null)
          : completable(queues.remove(queue, id)).thenRun(() -> release(id));
    }

    private synchronized CompletableFuture<List<PUBLISH>> read(int count, long bytes) {
      if (!unacknowledged.isEmpty()) {
        List<PUBLISH> again = new ArrayList<>();
        for (long size = 0; size < bytes && again.size() < count && !unacknowledged.isEmpty(); ) {
          size += unacknowledged.element().getEstimatedSizeInMemory();
          again.add(unacknowledged.remove());
        }
        return CompletableFuture.completedFuture(again);
      }
      ImmutableIntArray free =
          ImmutableIntArray.copyOf(
              IntStream.rangeClosed(1, MAX_PACKET_ID).filter(id -> !ids.get(id)).limit(count));
      if (free.isEmpty()) {
        return CompletableFuture.completedFuture(List.of());
      }
      free.forEach(ids::set);
      return completable(queues.readNew(queue, false, free, bytes))
          .thenApply(
              batch -> {
                free.stream()
                    .filter(
                        id -> batch.stream().noneMatch(each -> each.getPacketIdentifier() == id))
                    .forEach(this::release);
                return batch;
              });
    }

    private synchronized void release(int id) {
      ids.clear(id);
    }
  }

  private final class Subscriber implements Member {
    private final String group;
    private final SubscriberWithQoS subscription;
    private final @Nullable ClientConnection connection;

    Subscriber(
        String group, SubscriberWithQoS subscription, @Nullable ClientConnection connection) {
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
      return countSetAside(group).thenCompose(count -> sendNext(waiting.get(group), count));
    }

    /** What it does not take goes to the tail again, so the count ends the round. */
    private CompletableFuture<Void> sendNext(Waiting from, int left) {
      if (left <= 0 || !isReady() || !membersOf(group).contains(this)) {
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

    private CompletableFuture<Void> lend(Waiting from, PUBLISH stored) {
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
      Shared origin = new Shared(group, stored, true, SettableFuture.create(), new AtomicBoolean());
      client
          .getPublishFlushHandler()
          .sendPublishes(
              List.of(
                  new Resent(
                      copyOf(stored)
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
      return other instanceof Subscriber member
          && connection == member.connection
          && clientId().equals(member.clientId());
    }

    @Override
    public int hashCode() {
      return clientId().hashCode();
    }
  }
}

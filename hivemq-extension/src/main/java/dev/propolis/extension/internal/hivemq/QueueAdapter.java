package dev.propolis.extension.internal.hivemq;

import static dev.propolis.extension.internal.hivemq.ListenableFutures.completable;
import static dev.propolis.extension.internal.hivemq.PrivateFields.behindProxy;
import static dev.propolis.extension.internal.hivemq.PrivateFields.read;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.math.LongMath;
import com.hivemq.configuration.service.MqttConfigurationService;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.mqtt.message.dropping.MessageDroppedService;
import com.hivemq.mqtt.topic.tree.LocalTopicTree;
import com.hivemq.persistence.clientqueue.ClientQueuePersistence;
import com.hivemq.persistence.connection.ConnectionPersistence;
import dev.propolis.extension.internal.broker.GroupMessage;
import dev.propolis.extension.internal.broker.Queues;
import dev.propolis.extension.internal.config.StartException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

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

  private static final String DROPPED_SERVICE = "messageDroppedService";
  private static final Set<String> OVERFLOWS =
      Set.of("queueFull", "queueFullShared", "qos0MemoryExceeded", "qos0MemoryExceededShared");

  private final ClientQueuePersistence queues;
  private final MqttConfigurationService settings;
  private final LocalTopicTree subscriptions;
  private final ConnectionPersistence connections;
  private final Object store;

  /** By group. One that no round uses can be read from the store again. */
  private final LoadingCache<String, SetAsideQueue> waiting;

  private QueueAdapter() {
    Object distributor =
        behindProxy(read(behindProxy(Services.publishService()), "publishDistributor"));
    queues = (ClientQueuePersistence) behindProxy(read(distributor, "clientQueuePersistence"));
    settings = (MqttConfigurationService) read(distributor, "mqttConfigurationService");
    waiting =
        Caffeine.newBuilder()
            .weakValues()
            .build(group -> new SetAsideQueue(queues, SET_ASIDE + group));
    subscriptions = (LocalTopicTree) read(queues, "topicTree");
    connections = (ConnectionPersistence) read(queues, "connectionPersistence");
    store = behindProxy(read(queues, "localPersistence"));
    requireNonNull((MessageDroppedService) read(store, DROPPED_SERVICE));
  }

  /** Finds the queues, if this broker has them as they are used here. */
  public static Queues open() throws StartException {
    try {
      return new QueueAdapter();
    } catch (LinkageError | RuntimeException e) {
      throw HiveMqFit.unsupported(e);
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
    Object original = read(store, DROPPED_SERVICE);
    PrivateFields.replace(
        store,
        DROPPED_SERVICE,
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
    return () -> PrivateFields.replace(store, DROPPED_SERVICE, original);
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
        .<Member>map(
            each -> new GroupMember(this, group, each, connections.get(each.getSubscriber())))
        .toList();
  }

  @Override
  public CompletableFuture<Void> setAside(GroupMessage message) {
    SharedMessage shared = (SharedMessage) message;
    // One that has waited is still counted, until this delivery has ended.
    long limit =
        LongMath.saturatedAdd(
            settings.maxQueuedMessages(), shared.hasWaited() ? SetAsideQueue.MAX_PACKET_ID : 0);
    return completable(
            queues.add(
                SET_ASIDE + shared.group(),
                false,
                PacketForms.unsentCopy(shared.stored()).build(),
                false,
                limit))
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

  SetAsideQueue setAsideOf(String group) {
    return waiting.get(group);
  }
}

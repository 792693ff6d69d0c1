package dev.propolis.client.internal.e2e;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.e2e.SyncMark;
import dev.propolis.protocol.internal.policy.Policy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * All that a publisher knows: its subscribers' offers, and its key for each topic. None of it is
 * ever stored, so each start has new keys. The outbox's lock guards the keys.
 */
public final class PublisherKeys {
  private static final int MAX_TOPICS = 10_000;

  /**
   * How far we have come in the extension's queue, which shows us only what {@code policy}
   * concerns.
   */
  record Position(Policy policy, long epoch, long revision) {}

  final Roster roster = new Roster();
  volatile @Nullable Position position;

  private final AtomicLong nonces = new AtomicLong(SyncMark.random());
  private final Map<String, TopicKey> byTopic = new LinkedHashMap<>(16, 0.75f, true);

  private Map.@Nullable Entry<Credentials, SigningKey> messageKey;

  long nextNonce() {
    return nonces.incrementAndGet() & Long.MAX_VALUE;
  }

  TopicKey of(String topic) {
    TopicKey key =
        byTopic.computeIfAbsent(topic, first -> new TopicKey(topic, this::messageKeyUnder));
    if (byTopic.size() > MAX_TOPICS) {
      byTopic.remove(byTopic.keySet().iterator().next());
    }
    return key;
  }

  /** All topics have the same, so that messages on several can share a signature. */
  @SuppressWarnings("ReferenceEquality") // Each answer of the server is its own instance.
  private SigningKey messageKeyUnder(Credentials credentials) {
    if (messageKey == null || messageKey.getKey() != credentials) {
      messageKey = Map.entry(credentials, SigningKey.generate());
    }
    return messageKey.getValue();
  }
}
